//! Prints the checksum.

fn main() {
    println!("{:016x}", determinism_physics::checksum());
}
