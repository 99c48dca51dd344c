use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

impl Health {
    #[system]
    fn heal(&mut self) {
        //~ write a free `#[system]` function
        self.0 += 1;
    }
}

fn main() {}
