# Sourced by the steps that build for wasm, once they are in the workspace's root.

target_dir=${CARGO_TARGET_DIR:-$PWD/target}
wasm_dir=$target_dir/wasm32-unknown-unknown

# `cargo build` for wasm: with the usual toolchain if it has the target, or else with conda-forge's.
build_wasm() (
    if [[ ! -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]; then
        local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/tickwork/rust-wasm
        if [[ ! -d $prefix/lib/rustlib/wasm32-unknown-unknown ]]; then
            if ! command -v micromamba >/dev/null; then
                echo "no wasm toolchain; run \`rustup target add wasm32-unknown-unknown\`" >&2
                exit 1
            fi
            micromamba create -q -y -p "$prefix" -c conda-forge rust=1.96 rust-std-wasm32-unknown-unknown=1.96
        fi
        PATH=$prefix/bin:$PATH
    fi
    cargo build --locked --target wasm32-unknown-unknown "$@"
)
