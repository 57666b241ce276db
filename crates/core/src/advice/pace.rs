//! A rate learned from a session's own history, leaning on a prior for as long as that history says
//! little.

use serde::{Deserialize, Serialize};

/// What a sample still weighs after one more has come.
const MEMORY: f64 = 0.9;
/// The squared coefficient of variation of real sessions' samples.
const USUAL_SCATTER: f64 = 1.5;
/// How many samples the belief in `USUAL_SCATTER` is worth.
const USUAL_SCATTER_SAMPLES: f64 = 2.0;
/// How many samples the prior is worth at a scatter of 1. Real turns are so uneven that the last
/// few predict little.
const PRIOR_SAMPLES: f64 = 8.0;
/// The ends of the range around an estimate from the prior alone, as factors.
const LOW_FACTOR: f64 = 0.45;
const HIGH_FACTOR: f64 = 2.3;

/// Fading sums of the samples' weights, values and squares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    weight: f64,
    sum: f64,
    squares: f64,
}

/// A rate, and how much of it rests on the session's own history.
pub struct Estimate {
    pub rate: f64,
    /// From 0, the prior alone, towards 1, the history alone.
    trust: f64,
}

impl Pace {
    /// The pace after one more sample, which counts `weight` times.
    pub fn with(self, sample: f64, weight: f64) -> Self {
        let kept = MEMORY.powf(weight);
        Self {
            weight: self.weight * kept + weight,
            sum: self.sum * kept + weight * sample,
            squares: self.squares * kept + weight * sample * sample,
        }
    }

    /// A steady history outweighs the prior within a few samples; an erratic one only nudges it.
    pub fn estimate(self, prior: f64) -> Estimate {
        if self.sum <= 0.0 {
            return Estimate {
                rate: prior,
                trust: 0.0,
            };
        }
        let mean = self.sum / self.weight;
        let seen = (self.squares / self.weight / (mean * mean) - 1.0).max(0.0);
        let scatter = (seen * self.weight + USUAL_SCATTER * USUAL_SCATTER_SAMPLES)
            / (self.weight + USUAL_SCATTER_SAMPLES);
        let trust = self.weight / (self.weight + PRIOR_SAMPLES * scatter * scatter);
        Estimate {
            rate: mean.powf(trust) * prior.powf(1.0 - trust),
            trust,
        }
    }
}

impl Estimate {
    /// The likely range around a figure worked out from this rate.
    pub fn around(&self, figure: f64, narrowing: f64) -> (f64, f64) {
        let width = 1.0 - narrowing * self.trust;
        (
            figure * LOW_FACTOR.powf(width),
            figure * HIGH_FACTOR.powf(width),
        )
    }
}
