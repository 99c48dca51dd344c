//! Types that only the place of their declaration tells apart.

use tickwork::prelude::*;

/// Leads to a type that is declared inside a block.
trait Declares {
    type Tank;
}

macro_rules! tanks {
    ($($side:ident)*) => {$(
        struct $side;

        const _: () = {
            #[derive(Component, Default)]
            pub struct Tank(pub u32);

            impl Declares for $side {
                type Tank = Tank;
            }
        };
    )*};
}

tanks!(Left Right);

type LeftTank = <Left as Declares>::Tank;
type RightTank = <Right as Declares>::Tank;

#[test]
fn a_system_can_write_two_types_that_have_the_same_path_and_text() {
    #[system(group = FixedStep)]
    fn fill(left: &mut LeftTank, right: &mut RightTank) {
        left.0 += 1;
        right.0 += 10;
    }

    let mut app = App::builder().systems::<fill>().build().unwrap();
    let boat = app.world_mut().spawn((LeftTank::default(), RightTank::default()));
    app.step(2);
    let world = app.world();
    assert_eq!(world.get::<LeftTank>(boat).unwrap().0, 2);
    assert_eq!(world.get::<RightTank>(boat).unwrap().0, 20);
}
