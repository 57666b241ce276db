//! What a session must not forget: the ledger, its audit against a summary, and the brief that gives it back.
