//! One system, made for one world, and what it runs in.
#![expect(unsafe_code, reason = "it runs a body, having checked what that relies on")]

use std::sync::Arc;

use super::body::{Body, Setup};
use super::parallel::Jobs;
use super::rows::Selection;
use super::{Definition, IsSystem, Parameter, Signature, SystemError};
use crate::command::Queue;
use crate::entity::Realm;
use crate::order::{NodeRef, Phase};
use crate::world::{Missing, Standing, World};

/// The world, and the places where a system's commands and errors go.
pub(crate) struct Context<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) queue: &'a mut Queue,
    pub(crate) on_error: &'a mut dyn FnMut(SystemError),
}

impl Context<'_> {
    #[inline]
    pub(crate) fn apply_commands(&mut self) {
        if !self.queue.is_empty() {
            self.apply_waiting_commands();
        }
    }

    #[inline(never)]
    fn apply_waiting_commands(&mut self) {
        let on_error = &mut *self.on_error;
        self.queue.apply(self.world, |world, issuer, message| {
            on_error(SystemError::new(world, issuer, message));
        });
    }

    pub(crate) fn report(&mut self, culprit: &'static str, message: String) {
        (self.on_error)(SystemError::new(self.world, culprit, message));
    }
}

pub(crate) struct System {
    node: NodeRef,
    world: Arc<()>,
    body: Box<dyn Body>,
    selection: Option<Selection>,
    jobs: Option<Box<Jobs>>,
    errors: Vec<String>,
}

impl System {
    /// `period` is the number of ticks between two of its runs.
    pub(crate) fn new(node: NodeRef, world: &mut World, period: u32) -> Result<Self, String> {
        let definition = Definition::of(node);
        // Whatever its group, a system that a tick runs through `World::run` is the simulation's.
        let standing = match standing(node) {
            Standing::Transient if world.storage.horizon == Realm::Simulation => Standing::Checked,
            declared => declared,
        };
        let mut setup = Setup { world, system: node, standing, period, private_slots: 0 };
        let body = definition.body.expect("the node is a system's")(&mut setup);

        setup.world.assert_is(body.world());

        // The shapes come from the body's own types, so no false definition gets past the check.
        let declared = definition.signature.parameters;
        let parameters: Vec<_> = (body.shapes().iter().enumerate())
            .map(|(at, &shape)| {
                let spelled = declared.get(at).map_or("", |parameter| parameter.spelled);
                Parameter { spelled, shape, advice: None }
            })
            .collect();
        let signature = Signature { parameters: &parameters, ..definition.signature };
        signature.validate(node)?;

        let has_rows = parameters.iter().any(|parameter| parameter.shape.has_rows());
        let selection = has_rows.then(|| Selection::new(&signature, &mut setup));
        let jobs = (has_rows && signature.parallel).then(Box::default);
        Ok(Self {
            node,
            world: Arc::clone(body.world()),
            body,
            selection,
            jobs,
            errors: Vec::new(),
        })
    }

    /// Fails if the system could not run for want of a singleton.
    pub(crate) fn check_needs(&mut self, world: &mut World) -> Result<(), Missing> {
        world.assert_is(&self.world);
        self.body.prepare(world)
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call would be a tenth of a short system's run")]
    pub(crate) fn run(&mut self, cx: &mut Context<'_>) -> Result<(), Missing> {
        cx.world.assert_is(&self.world);
        if self.jobs.is_none() && self.selection.as_ref().is_none_or(Selection::is_plain) {
            let spans =
                self.selection.as_mut().map_or(&[][..], |selection| selection.spans(cx.world));
            // SAFETY: `new` validated the body in this world, and the spans were chosen just now.
            unsafe { self.body.run(cx.world, cx.queue, spans, &mut self.errors) }?;
        } else {
            self.run_in_parts(cx)?;
        }
        if !self.errors.is_empty() {
            self.report_errors(cx);
        }
        Ok(())
    }

    /// Runs a system that is `parallel`, or that takes only some rows of its tables.
    #[inline(never)]
    fn run_in_parts(&mut self, cx: &mut Context<'_>) -> Result<(), Missing> {
        let spans = self.selection.as_mut().map_or(&[][..], |selection| selection.spans(cx.world));
        let (count, spans) = match &mut self.jobs {
            Some(jobs) => (jobs.cut(spans), &jobs.blocks[..]),
            None => (1, spans),
        };
        if count == 1 {
            // SAFETY: as in `run`.
            unsafe { self.body.run(cx.world, cx.queue, spans, &mut self.errors) }?;
        } else {
            #[cfg(feature = "parallel")]
            self.run_jobs(count, cx)?;
        }
        if let Some(selection) = &self.selection {
            selection.note_seen(cx.world);
        }
        Ok(())
    }

    #[cold]
    fn report_errors(&mut self, cx: &mut Context<'_>) {
        self.errors.drain(..).for_each(|message| cx.report(self.node.name(), message));
    }

    #[cfg(feature = "parallel")]
    fn run_jobs(&mut self, count: usize, cx: &mut Context<'_>) -> Result<(), Missing> {
        let jobs = self.jobs.as_mut().expect("only a parallel system has several jobs");
        while jobs.bodies.len() < count {
            jobs.bodies.push(self.body.twin(&mut Setup {
                world: cx.world,
                system: self.node,
                standing: Standing::Transient,
                period: 1,
                private_slots: 0,
            }));
        }
        // SAFETY: as in `run`; the signature was validated as parallel, and the twins share it.
        unsafe { jobs.run(count, cx.world, cx.queue, &mut self.errors) }
    }
}

/// What a system's own state is to snapshots and checksums.
pub(crate) fn standing(system: NodeRef) -> Standing {
    let mut lineage = std::iter::successors(Some(system), |node| node.parent());
    if !system.phase().is_some_and(Phase::is_simulation) {
        Standing::Transient
    } else if lineage.any(|node| !Definition::of(node).tags.is_empty()) {
        // A client and a server that agree may each run tagged systems of their own.
        Standing::Unchecked
    } else {
        Standing::Checked
    }
}

impl World {
    /// Runs one system now, whatever its group and its `run_if`, and applies its commands.
    ///
    /// ```
    /// # use tickwork::prelude::*;
    /// #[system(group = FixedStep)]
    /// fn grow(transform: &mut LocalTransform, time: &EcsTime) {
    ///     transform.scale += time.delta();
    /// }
    ///
    /// let mut world = World::new();
    /// let tree = world.spawn(LocalTransform::IDENTITY);
    /// world.set_singleton(EcsTime::with_delta(0.5));
    /// world.run::<grow>();
    /// assert_eq!(world.get::<LocalTransform>(tree).unwrap().scale, 1.5);
    /// ```
    ///
    /// # Panics
    /// If the system returns an `Err`, or needs a singleton that has no value.
    #[track_caller]
    pub fn run<S: IsSystem>(&mut self) {
        let name = S::NODE.name();
        let mut system = match System::new(S::NODE, self, 1) {
            Ok(system) => system,
            Err(mistake) => panic!("{mistake}"),
        };
        let (queue, on_error) = (&mut Queue::new(self), &mut SystemError::panic);
        let mut cx = Context { world: self, queue, on_error };
        if let Err(missing) = system.run(&mut cx) {
            panic!("`{name}` cannot run: {missing}");
        }
        cx.apply_commands();
    }
}
