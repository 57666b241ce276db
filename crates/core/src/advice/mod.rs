//! How long a session has left, and whether now is a good moment to compact.
