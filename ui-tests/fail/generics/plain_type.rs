tickwork::instantiate!(Vec<u32>);
//~ is not a generic system, a singleton or a component

fn main() {}
