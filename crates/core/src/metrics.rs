//! Figures over many compactions, and the health alerts drawn from them.
