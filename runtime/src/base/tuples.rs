//! Repeats a macro for the tuples of 0 to 16 items, giving it each item's type name and index.

macro_rules! for_tuples {
    ($each:ident) => {
        for_tuples!($each [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);
    };
    ($each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
    ($each:ident [$($done:tt)*] $item:ident $index:tt $($rest:tt)*) => {
        $each!($($done)*);
        for_tuples!($each [$($done)* $item $index] $($rest)*);
    };
}
