//! The checks of a signature that the macros call in `const` items. `rules` says what they demand.

use std::ops::Range;

use super::param_info::{ParamKind, Parameter};
use super::rules::is_a_parameter;
use super::signature::Signature;
use crate::base::message::ErrorText;
use crate::order::NodeRef;

/// The most parameters that a system can have, counting the fields of its structs.
const MAX_FLAT: usize = 128;

/// One of the checks.
#[derive(Clone, Copy)]
enum Check {
    Parameter(usize),
    Filter(usize),
    Parallel,
}

#[doc(hidden)]
impl Signature<'_> {
    /// Fails the compilation if a parameter is wrong by itself, or beside an earlier one.
    #[track_caller]
    pub const fn check_parameter(&self, system: NodeRef, index: usize) {
        self.check(system, Check::Parameter(index));
    }

    /// For a system without `group`. The macros call it last, so that other mistakes come first.
    #[track_caller]
    pub const fn check_needs_no_group(&self, system: NodeRef, index: usize) {
        ErrorText::raise(&self.parameters[index].needs_no_group(system));
    }

    #[track_caller]
    pub const fn check_filter(&self, system: NodeRef, index: usize) {
        self.check(system, Check::Filter(index));
    }

    #[track_caller]
    pub const fn check_parallel(&self, system: NodeRef) {
        self.check(system, Check::Parallel);
    }

    /// All of the above, for an instance of a generic system.
    #[track_caller]
    pub const fn check_whole(&self, system: NodeRef) {
        let (mut parameter, mut filter) = (0, 0);
        while parameter < self.parameters.len() {
            self.check_parameter(system, parameter);
            parameter += 1;
        }
        while filter < self.filters.len() {
            self.check_filter(system, filter);
            filter += 1;
        }
        if self.parallel {
            self.check_parallel(system);
        }
        parameter = 0;
        while parameter < self.parameters.len() {
            self.check_needs_no_group(system, parameter);
            parameter += 1;
        }
    }

    #[track_caller]
    const fn check(&self, system: NodeRef, check: Check) {
        let mut parameters = self.parameters;
        while let [parameter, rest @ ..] = parameters {
            if let ParamKind::Struct(_) = parameter.info.kind {
                return self.check_with_structs(system, check);
            }
            parameters = rest;
        }
        ErrorText::raise(&match check {
            Check::Parameter(index) => self.validate_parameter(system, index),
            Check::Filter(index) => self.validate_filter(system, index),
            Check::Parallel => self.has_rows_for(system, "parallel"),
        });
    }

    #[track_caller]
    #[expect(clippy::large_stack_arrays, reason = "`const` code cannot allocate")]
    const fn check_with_structs(&self, system: NodeRef, check: Check) {
        let mut flat = Flat { parameters: [self.parameters[0]; MAX_FLAT], len: 0 };
        let (mut at, mut fields) = (0, 0..0);
        while at < self.parameters.len() {
            let added = flat.push(&self.parameters[at]);
            if matches!(check, Check::Parameter(index) if index == at) {
                fields = added;
            }
            at += 1;
        }
        let flat = Signature { parameters: flat.parameters.split_at(flat.len).0, ..*self };
        if !matches!(check, Check::Parameter(_)) {
            flat.check(system, check);
        }
        while fields.start < fields.end {
            flat.check_parameter(system, fields.start);
            fields.start += 1;
        }
    }
}

/// Parameters, with each struct replaced by its fields.
struct Flat {
    parameters: [Parameter; MAX_FLAT],
    len: usize,
}

impl Flat {
    /// Returns the indexes of what it adds.
    #[track_caller]
    const fn push(&mut self, parameter: &Parameter) -> Range<usize> {
        let start = self.len;
        if let ParamKind::Struct(mut fields) = parameter.info.kind {
            while let [field, rest @ ..] = fields {
                // The struct itself reports a field that is no parameter.
                if !matches!(field.info.kind, ParamKind::Invalid) {
                    self.push(field);
                }
                fields = rest;
            }
        } else {
            assert!(
                self.len < MAX_FLAT,
                "a system takes at most 128 parameters, counting the fields of its structs; split it in two"
            );
            self.parameters[self.len] = *parameter;
            self.len += 1;
        }
        start..self.len
    }
}

/// Fails the compilation if a field of a struct of parameters is no parameter.
#[track_caller]
pub const fn check_field(field: &Parameter) {
    if let ParamKind::Invalid = field.info.kind {
        ErrorText::raise(&is_a_parameter(field));
    }
}
