use tickwork::prelude::*;

#[derive(Component)]
struct Health(u32);

thread_local! {
    static KEPT: std::cell::RefCell<Option<Query<'static, &'static Health>>> = None.into();
}

#[system]
fn keep(all: &mut Query<&'static Health>) {
    KEPT.with_borrow_mut(|kept| std::mem::swap(all, kept.as_mut().unwrap()));
    //~ 'static
}

fn main() {}
