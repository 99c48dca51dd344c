//! One run of a stage that is not skipped, and one of a `parallel` system that is in no stage.
#![expect(unsafe_code, reason = "it vouches that the systems of a wave can run together")]

use std::cell::LazyCell;
use std::iter::zip;
use std::time::{Duration, Instant};

use super::policy::{JOBS_PER_THREAD, Mode, SharedRun};
use super::stage::{Member, Stage};
use crate::base::threads::{Demand, Team};
use crate::ecs::{RowCopy, Split, System, Wave, WaveTimes};
use crate::order::NodeRef;
use crate::schedule::deferred_copy::CopyMode;
use crate::schedule::run::Run;
use crate::schedule::task::{Runnable, Task, Work};
use crate::schedule::timing::Meter;

impl<M: Meter> Run<'_, '_, M> {
    /// `tasks` are the stage's members.
    #[inline(never)]
    pub(in crate::schedule) fn stage(&mut self, stage: &mut Stage, tasks: &mut [Task]) {
        match stage.policy.mode {
            Mode::Watching => {
                let start = Instant::now();
                self.tasks(tasks);
                stage.policy.after_watching(start.elapsed());
            }
            Mode::Measuring { .. } => self.measure(stage, tasks),
            Mode::Trial { .. } | Mode::Sharing { .. } => match Team::new(Demand::SpareThreads) {
                team if team.size() > 1 => self.waves(stage, tasks, &team),
                _ => {
                    stage.policy.give_up();
                    self.tasks(tasks);
                }
            },
            Mode::Forced => self.waves(stage, tasks, &Team::new(Demand::AllThreads)),
        }
    }

    /// Runs the members plainly, and times each whose tick it is.
    fn measure(&mut self, stage: &mut Stage, tasks: &mut [Task]) {
        for (member, task) in zip(&mut stage.members, &mut *tasks) {
            if self.is_its_tick(item_of(task).pace) {
                let start = Instant::now();
                self.run_if_due(item_of(task));
                member.cost.record_plain(start.elapsed());
            }
        }
        let saving = stage.most_saving(tasks);
        stage.policy.after_measuring(saving);
    }

    fn waves(&mut self, stage: &mut Stage, tasks: &mut [Task], team: &Team) {
        let (start, outer, mut run) = (Instant::now(), self.pace, SharedRun::default());
        for task in &mut *tasks {
            system_of(task).1.clear_jobs();
        }
        // What conditions lack is noted as they are tested, which is not in the members' order.
        let (skipped_before, mut skipped) = (self.skipped.take(), None);
        for wave in 0..stage.paces.len() {
            for (position, (member, task)) in zip(&mut stage.members, &mut *tasks).enumerate() {
                if member.wave == wave {
                    member.is_due = self.is_due(item_of(task));
                    let lacking = self.skipped.take().map(|lacking| (position, lacking));
                    skipped = skipped.into_iter().chain(lacking).min_by_key(|it| it.0);
                }
            }
            self.set_pace(stage.paces[wave].unwrap_or(outer));
            self.wave(stage, wave, tasks, team, &mut run);
            if stage.due(wave, tasks).any(|(_, task)| system_of(task).1.has_panicked()) {
                break;
            }
        }
        self.set_pace(outer);
        run.elapsed = start.elapsed();
        let saving = stage.most_saving(tasks);
        stage.policy.after_sharing(run, saving);

        self.skipped = skipped_before;
        for (position, task) in tasks.iter_mut().enumerate() {
            let (node, system, _) = system_of(task);
            let missing = system.report_jobs(self.cx).err().map(|missing| (node, missing));
            let lacking = skipped.filter(|it| it.0 == position).map(|it| it.1);
            self.skipped = self.skipped.or(lacking).or(missing);
        }
    }

    /// Runs those members of one wave that are due, and adds their times to `run`.
    fn wave(
        &mut self,
        stage: &mut Stage,
        wave: usize,
        tasks: &mut [Task],
        team: &Team,
        run: &mut SharedRun,
    ) {
        if stage.due(wave, tasks).next().is_none() {
            return;
        }
        let started = self.meter.start();
        let is_shared = stage.policy.shares_wave(saving(stage.due(wave, tasks)));
        for (_, task) in stage.due(wave, tasks) {
            let (_, system, mode) = system_of(task);
            self.before_jobs(system, mode);
        }
        for (member, task) in stage.due(wave, tasks) {
            let (cost, (_, system, mode)) = (member.cost.expected, system_of(task));
            let splits = is_shared && member.can_split;
            let jobs = if splits { stage.policy.jobs(cost, team.size()) } else { 1 };
            self.make_jobs(system, mode, Split::Into { jobs, cost });
        }
        let Stage { members, buffers, .. } = stage;
        let systems = due(members, wave, tasks).map(|(_, task)| system_of(task).1);
        // SAFETY: no two footprints in a wave conflict, only those that can be split were, and the jobs
        // were made just now.
        let times = unsafe { self.run_jobs(buffers, systems, is_shared.then_some(team)) };
        if is_shared {
            run.shared_elapsed += times.elapsed;
            run.shared_alone += times.alone;
        }
        for (_, task) in stage.due(wave, tasks) {
            let (_, system, mode) = system_of(task);
            self.note_copied(system, mode);
        }
        for (member, task) in zip(&mut stage.members, &mut *tasks) {
            if member.wave == wave && member.is_due {
                let system = system_of(task).1;
                system.finish_jobs(self.cx);
                member.cost.record(system.job_time().unwrap_or_default());
                run.plain += member.cost.plain;
            }
        }
        let mut shares = stage.due(wave, tasks).map(|(_, task)| {
            let (node, system, _) = system_of(task);
            (node, system.job_time().unwrap_or_default())
        });
        self.meter.stop_together(&mut shares, started);
    }

    /// Runs a `parallel` system by itself, split by the number of its rows.
    #[inline(never)]
    pub(in crate::schedule) fn parallel_system(
        &mut self,
        node: NodeRef,
        system: &mut System,
        mode: CopyMode,
        buffers: &mut Wave,
    ) {
        let started = self.meter.start();
        self.before_jobs(system, mode);
        // The pool is started only for a system that has rows enough.
        let team = LazyCell::new(|| Team::new(Demand::SpareThreads));
        let most = &|| if team.size() > 1 { team.size() * JOBS_PER_THREAD } else { 1 };
        self.make_jobs(system, mode, Split::ByBlocks { most });
        let team = LazyCell::get(&team);
        // SAFETY: the system is `parallel`, and its jobs were made just now.
        unsafe { self.run_jobs(buffers, [&mut *system].into_iter(), team) };
        self.note_copied(system, mode);
        system.finish_jobs(self.cx);
        let outcome = system.report_jobs(self.cx);
        self.after_system(node, started, outcome);
    }

    /// Does what must be done for every system of a wave before the rows of any are selected.
    fn before_jobs(&mut self, system: &System, mode: CopyMode) {
        // Jobs copy only their own rows, and the copy keeps count of whole tables.
        if mode == CopyMode::Flush || (mode == CopyMode::Fuse && !system.takes_whole_tables()) {
            self.flush_copy();
        }
        system.update_indexes(self.cx.world);
    }

    fn make_jobs(&mut self, system: &mut System, mode: CopyMode, split: Split<'_>) {
        let is_pending = self.copy.as_ref().is_some_and(|copy| copy.is_pending());
        system.make_jobs(self.cx.world, split, mode == CopyMode::Fuse && is_pending);
    }

    /// # Safety
    /// As for [`Wave::run`]. Each system must have been given to `before_jobs` and `make_jobs`.
    unsafe fn run_jobs<'s>(
        &mut self,
        buffers: &mut Wave,
        systems: impl Iterator<Item = &'s mut System>,
        team: Option<&Team>,
    ) -> WaveTimes {
        let copy = self.copy.as_deref().map(|copy| copy as &dyn RowCopy);
        // SAFETY: a system that makes the copy has the source by `&mut`, so no other in the wave has
        // those rows of it. One that borrows the target has had the copy flushed.
        unsafe { buffers.run(self.cx, systems, copy, team) }
    }

    fn note_copied(&mut self, system: &System, mode: CopyMode) {
        if let (Some(copy), CopyMode::Fuse) = (&mut self.copy, mode) {
            system.job_ranges().for_each(|range| copy.note_copied(range.table));
        }
    }
}

impl Stage {
    fn due<'a>(
        &'a self,
        wave: usize,
        tasks: &'a mut [Task],
    ) -> impl Iterator<Item = (&'a Member, &'a mut Task)> {
        due(&self.members, wave, tasks)
    }

    /// The most that threads could save in a tick in which every member is due.
    fn most_saving(&self, tasks: &mut [Task]) -> Duration {
        let of_wave = |wave| {
            saving(zip(&self.members, &mut *tasks).filter(|(member, _)| member.wave == wave))
        };
        (0..self.paces.len()).map(of_wave).sum()
    }
}

/// The members of one wave that run in this tick.
fn due<'a>(
    members: &'a [Member],
    wave: usize,
    tasks: &'a mut [Task],
) -> impl Iterator<Item = (&'a Member, &'a mut Task)> {
    zip(members, tasks).filter(move |(member, _)| member.wave == wave && member.is_due)
}

/// The most that threads could save in one wave: all but its longest piece that cannot be split.
fn saving<'a>(members: impl Iterator<Item = (&'a Member, &'a mut Task)>) -> Duration {
    let (mut total, mut longest) = (Duration::ZERO, Duration::ZERO);
    for (member, task) in members {
        let pieces = if member.can_split { system_of(task).1.selected_rows().max(1) } else { 1 };
        total += member.cost.expected;
        longest = longest.max(member.cost.expected / u32::try_from(pieces).unwrap_or(u32::MAX));
    }
    total.saturating_sub(longest)
}

fn item_of(task: &mut Task) -> &mut Runnable {
    let Task::Run(item) = task else { unreachable!("a stage's members are systems") };
    item
}

fn system_of(task: &mut Task) -> (NodeRef, &mut System, CopyMode) {
    let Runnable { node, work: Work::System(system, mode), .. } = item_of(task) else {
        unreachable!("a stage's members are systems")
    };
    (*node, system, *mode)
}
