pub(crate) use crate::diagnose::inspect::{StepSums, explain};
