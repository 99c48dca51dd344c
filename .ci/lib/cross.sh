# Sourced by the steps that build for another platform and run the result in an emulator, once they
# are in the workspace's root.

source .ci/lib/replay.sh

target_dir=${CARGO_TARGET_DIR:-$PWD/target}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tickwork

# Sets `library` to the source of the standard library: the toolchain's own, or else conda-forge's.
find_library_source() {
    local version prefix
    prefix=$(rustc --print sysroot)
    if [[ ! -d $prefix/lib/rustlib/src/rust/library ]]; then
        read -r _ version _ < <(rustc --version)
        prefix=$cache/rust-src-$version
        if [[ ! -d $prefix/lib/rustlib/src/rust/library ]]; then
            command -v micromamba >/dev/null || die "no standard library for $target; run \`rustup target add $target\`"
            micromamba create -q -y -p "$prefix" -c conda-forge --no-deps "rust-src=$version"
        fi
    fi
    library=$prefix/lib/rustlib/src/rust/library
}

# build_sysroot FOLDER [FLAG]: compiles the standard library for `target`. Only this uses unstable options,
# so the project itself is still built as stable Rust.
build_sysroot() (
    local partial=$1.partial library object
    local libraries=$partial/lib/rustlib/$target/lib
    find_library_source
    mkdir -p "$libraries"
    export RUSTC_BOOTSTRAP=1
    if [[ $target == *-windows-gnu ]]; then
        for object in rsbegin rsend; do
            rustc --target "$target" --emit obj -o "$libraries/$object.o" "$library/rtstartup/$object.rs"
        done
    fi
    CARGO_ENCODED_RUSTFLAGS=$'-Zforce-unstable-if-unmarked\x1f--cap-lints=allow\x1f'--sysroot=$partial${2:+$'\x1f'$2} \
        cargo build --quiet --locked --manifest-path "$library/sysroot/Cargo.toml" --target "$target" \
        --target-dir "$partial/build" --release --config profile.release.opt-level=1 \
        --config 'profile.release.lto="off"'
    mv "$partial/build/$target"/release/deps/*.rlib "$libraries"
    rm -r "$partial/build"
    mv "$partial" "$1"
)

# cross COMMAND ARGUMENTS...: a cargo command for `target`. The code is optimised a little, which
# costs less time than the emulator would need for a debug build.
cross() {
    cargo "$1" --quiet --locked --target "$target" --config profile.dev.opt-level=1 \
        --config 'profile.dev.lto="off"' \
        --config "target.$target.rustflags=[${sysroot:+\"--sysroot=$sysroot\"}]" "${@:2}"
}

# use_platform TARGET LINKER EMULATOR...: sets `target`, `emulator` and `sysroot`, for `cross`.
use_platform() {
    target=$1 emulator=("${@:3}") sysroot=
    local setting=CARGO_TARGET_${target//-/_}
    export "${setting^^}_LINKER=$2" "${setting^^}_RUNNER=${emulator[*]}"
    if [[ ! -d $(rustc --print target-libdir --target "$target") ]]; then
        sysroot=$cache/sysroot-$(rustc --version | cut -d' ' -f2)-$target
        [[ -d $sysroot ]] || build_sysroot "$sysroot"
    fi
}

use_aarch64() {
    need_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    use_platform aarch64-unknown-linux-gnu aarch64-linux-gnu-gcc qemu-aarch64 -L /usr/aarch64-linux-gnu
}

# Runs the runtime's unit tests on that platform, the kernels' among them. Then plays the game of
# .ci/determinism there and here, and expects one checksum.
check_platform() {
    cross test --package tickwork --lib --features parallel,portable-math,serde
    cross build --package determinism
    cargo build --quiet --locked --package determinism

    local here=("$target_dir/debug/determinism") there=("$target_dir/$target/debug/determinism")
    [[ $target != *-windows-* ]] || there[0]+=.exe
    there=("${emulator[@]}" "${there[@]}")
    local saves=$target_dir/$target/saves host checksum expected
    host=$(rustc --print host-tuple)
    rm -rf "$saves"
    mkdir "$saves"

    play 1 "${here[@]}" 60 save "$saves/here"
    expected=$checksum
    echo "        $expected  $host"
    play 1 "${there[@]}" 30 save "$saves/there"
    agrees "$target, threads: 1, frames: 30"
    play 2 "${there[@]}" 144
    agrees "$target, threads: 2, frames: 144"
    play 2 "${there[@]}" 60 load "$saves/here"
    agrees "$target, from a save of $host"
    play 1 "${here[@]}" 60 load "$saves/there"
    agrees "$host, from a save of $target"
}
