# Sourced by the steps that go through the runtime's features.

# list_features CHECKOUT: prints the name of each, one to a line.
list_features() {
    sed -n '/^\[features\]/,/^\[dependencies\]/s/^\([a-z0-9_-]*\) = .*/\1/p' "$1/runtime/Cargo.toml"
}
