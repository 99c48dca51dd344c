#include <stdio.h>

const char *linking_report(void);

int main(void) {
    return fputs(linking_report(), stdout) < 0;
}
