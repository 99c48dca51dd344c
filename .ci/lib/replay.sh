# Sourced by the steps that play the game of tests/programs/determinism and compare its checksums.

die() {
    echo "FAILED  $*" >&2
    exit 1
}

# play THREADS COMMAND...: sets `checksum`.
play() {
    local report best workers
    report=$(RAYON_NUM_THREADS=$1 "${@:2}")
    read -r checksum best workers <<<"${report%$'\r'}"
    ((best > 0)) || die "${*:2}: nothing was scored, so the script did not play"
    # The caller works beside the pool, so over a game one more thread than the pool has can take part.
    ((workers == $1 || ($1 > 1 && workers == $1 + 1))) || die "${*:2}: the rows ran on $workers threads, not on $1"
}

# agrees DESCRIPTION: `checksum` is the `expected` one.
agrees() {
    [[ $checksum == "$expected" ]] || die "$1: $checksum, but the first run gave $expected"
    echo "ok      $checksum  $1"
}
