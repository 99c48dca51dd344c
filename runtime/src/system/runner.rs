//! One system, made for one world, and what it runs in.
#![expect(unsafe_code, reason = "it runs a body, having checked what that relies on")]

use std::ptr::NonNull;
use std::sync::Arc;

use super::backlog::{Backlog, Regard};
use super::body::{Body, Scene};
use super::parallel::Jobs;
use super::rows::{Selection, Span};
use super::setup::Setup;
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
    /// What the running system has returned so far.
    errors: Vec<String>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        world: &'a mut World,
        queue: &'a mut Queue,
        on_error: &'a mut dyn FnMut(SystemError),
    ) -> Self {
        Self { world, queue, on_error, errors: Vec::new() }
    }

    #[inline]
    fn scene(&mut self, whole: bool) -> Scene<'_> {
        let (world, queue) = (NonNull::from_mut(self.world), NonNull::from_mut(self.queue));
        Scene { world, queue, errors: &mut self.errors, whole }
    }

    #[inline]
    fn report_errors(&mut self, system: NodeRef) {
        if !self.errors.is_empty() {
            self.report_waiting_errors(system);
        }
    }

    #[cold]
    fn report_waiting_errors(&mut self, system: NodeRef) {
        for message in std::mem::take(&mut self.errors) {
            self.report(system.name(), message);
        }
    }

    pub(crate) fn apply_commands(&mut self) {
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
    body: Body,
    selection: Option<Selection>,
    jobs: Option<Box<Jobs>>,
    /// Whether it is `parallel`, or takes only some rows of its tables.
    in_parts: bool,
    regard: Regard,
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
        let mut body = definition.body.expect("the node is a system's")(&mut setup);

        let identity = Arc::clone(body.erased().world());
        setup.world.assert_is(&identity);

        // The shapes come from the body's own types, so no false definition gets past the check.
        let declared = definition.signature.parameters;
        let parameters: Vec<_> = (body.erased().shapes().iter().enumerate())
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
        let in_parts = jobs.is_some() || selection.as_ref().is_some_and(|rows| !rows.is_plain());
        let regard = Regard::of(&signature, body.can_carry() && !in_parts);
        Ok(Self { node, world: identity, body, selection, jobs, in_parts, regard })
    }

    pub(crate) fn regard(&self) -> Regard {
        self.regard
    }

    /// Fails if the system could not run for want of a singleton.
    pub(crate) fn check_needs(&mut self, world: &mut World) -> Result<(), Missing> {
        world.assert_is(&self.world);
        self.body.erased().prepare(world)
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call would be a tenth of a short system's run")]
    pub(crate) fn run(&mut self, cx: &mut Context<'_>) -> Result<(), Missing> {
        self.look_at(cx.world);
        if self.in_parts {
            self.run_in_parts(cx)?;
        } else {
            let spans = self.selection.as_ref().map_or(&[][..], Selection::tables);
            // SAFETY: `new` validated the body in this world, and the spans were checked just now.
            unsafe { self.body.run(&mut cx.scene(true), spans) }?;
        }
        cx.report_errors(self.node);
        Ok(())
    }

    /// Like `run`, and it makes the backlog's copies of its own rows on the way.
    #[inline(never)]
    pub(crate) fn carry(
        &mut self,
        cx: &mut Context<'_>,
        backlog: &mut Backlog,
    ) -> Result<(), Missing> {
        assert_eq!(self.regard, Regard::Carries);
        cx.world.assert_is(backlog.world());
        self.look_at(cx.world);
        self.body.erased().prepare(cx.world)?;
        for &span in self.selection.iter().flat_map(Selection::tables) {
            let carrier = backlog.carrier(&cx.world.storage, span);
            let scene = &mut cx.scene(false);
            // SAFETY: as in `run`; the body is prepared, and the carrier is this span's.
            unsafe {
                match carrier {
                    Some(mut carrier) => self.body.carry(scene, span, &mut carrier),
                    None => self.body.run(scene, &[span])?,
                }
            }
        }
        self.body.erased().finish(cx.world, cx.queue);
        cx.report_errors(self.node);
        Ok(())
    }

    /// Comes before every run.
    #[inline]
    fn look_at(&mut self, world: &World) {
        world.assert_is(&self.world);
        if self.selection.as_ref().is_some_and(|selection| selection.is_stale(&world.storage)) {
            self.find_tables(world);
        }
    }

    #[inline(never)]
    fn find_tables(&mut self, world: &World) {
        if let Some(selection) = &mut self.selection {
            selection.find(&world.storage);
            self.body.tune_for(selection.tables());
        }
    }

    #[inline(never)]
    fn run_in_parts(&mut self, cx: &mut Context<'_>) -> Result<(), Missing> {
        let selection = self.selection.as_mut().expect("only rows have parts");
        let spans = selection.spans(cx.world);
        let (count, spans): (_, &[Span]) = match &mut self.jobs {
            Some(jobs) => (jobs.cut(spans), &jobs.blocks),
            None => (1, spans),
        };
        if count == 1 {
            // SAFETY: as in `run`.
            unsafe { self.body.run(&mut cx.scene(true), spans) }?;
        } else {
            #[cfg(feature = "parallel")]
            self.run_jobs(count, cx)?;
        }
        self.selection.iter().for_each(|selection| selection.note_seen(cx.world));
        Ok(())
    }

    #[cfg(feature = "parallel")]
    fn run_jobs(&mut self, count: usize, cx: &mut Context<'_>) -> Result<(), Missing> {
        let jobs = self.jobs.as_mut().expect("only a parallel system has several jobs");
        jobs.hire(count, || {
            self.body.erased().twin(&mut Setup {
                world: cx.world,
                system: self.node,
                standing: Standing::Transient,
                period: 1,
                private_slots: 0,
            })
        });
        // SAFETY: as in `run`; the signature was validated as parallel, and the twins share it.
        unsafe { jobs.run(count, cx.world, cx.queue, &mut cx.errors) }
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
        let mut cx = Context::new(self, queue, on_error);
        if let Err(missing) = system.run(&mut cx) {
            panic!("`{name}` cannot run: {missing}");
        }
        cx.apply_commands();
    }
}
