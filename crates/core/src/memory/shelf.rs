//! The ledger's items, in the order they were said, with a bound on each sort.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::item::{Kind, Tracked};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Shelf(VecDeque<Tracked>);

/// Each sort has room of its own, so that a flood of one cannot push out another.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    UserWords,
    Findings,
    Todos,
    Identifiers,
    Files,
}

impl Sort {
    fn of(tracked: &Tracked) -> Self {
        match tracked.item.kind {
            Kind::Identifier => Self::Identifiers,
            Kind::File => Self::Files,
            _ if tracked.by_user() => Self::UserWords,
            Kind::Todo => Self::Todos,
            _ => Self::Findings,
        }
    }

    fn room(self) -> usize {
        match self {
            Self::UserWords => 300,
            Self::Findings | Self::Todos | Self::Files => 100,
            Self::Identifiers => 40,
        }
    }
}

impl Shelf {
    /// Words said again stay where they were first said.
    pub fn put(&mut self, new: Tracked) {
        let sort = Sort::of(&new);
        let named = matches!(sort, Sort::Identifiers | Sort::Files);
        let same = |old: &&mut Tracked| {
            (old.item.text.len() == new.item.text.len() && old.item.id == new.item.id)
                || (named && old.is(new.item.kind) && old.key == new.key)
        };
        if let Some(old) = self.0.iter_mut().find(same) {
            (old.last_line, old.turn) = (new.last_line, new.turn);
            let stressed = if sort == Sort::Identifiers { (old.weight + 2).min(90) } else { old.weight };
            old.weight = stressed.max(new.weight);
            old.firm |= new.firm;
            if sort != Sort::Files || new.item.stage.is_some() {
                old.item.stage = new.item.stage;
            }
            return;
        }
        let turn = new.turn;
        self.0.push_back(new);
        let alike = || self.0.iter().enumerate().filter(|(_, tracked)| Sort::of(tracked) == sort);
        if alike().count() > sort.room()
            && let Some((least, _)) = alike().min_by_key(|(_, tracked)| tracked.rank(turn))
        {
            self.0.remove(least);
        }
    }

    pub fn discard(&mut self, mut spent: impl FnMut(&Tracked) -> bool) {
        self.0.retain(|tracked| !spent(tracked));
    }

    pub fn retain(&mut self, stays: impl FnMut(&mut Tracked) -> bool) {
        self.0.retain_mut(stays);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Tracked> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Tracked> {
        self.0.iter_mut()
    }
}
