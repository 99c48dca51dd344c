use tickwork::prelude::*;

thread_local! {
    static KEPT: std::cell::RefCell<Option<Commands<'static>>> = None.into();
}

#[system(group = FixedStep)]
fn keep(commands: &mut Commands) {
    KEPT.with_borrow_mut(|kept| std::mem::swap(commands, kept.as_mut().unwrap()));
    //~ 'static
}

fn main() {}
