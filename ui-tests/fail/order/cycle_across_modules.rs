mod ai {
    #[tickwork::system(before = crate::physics::integrate)]
    //~ steer → integrate → steer
    pub fn steer() {}
}

mod physics {
    #[tickwork::system(before = crate::ai::steer)]
    pub fn integrate() {}
}

fn main() {}
