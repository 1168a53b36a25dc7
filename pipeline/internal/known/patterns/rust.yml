version: 1
issues:
  - id: rust.unresolved-name
    severity: error
    match: 'error\[E04(05|12|25|33)\]: .*(cannot find [\w ]+|undeclared type|unlinked crate) `(?P<name>\w+)`'
    cause: ${name} is not in scope.
    hint: Bring it in with a use line, or define it. A test module needs `use super::*;`.
    fix:
      imports:
        Arc: use std::sync::Arc;
        BTreeMap: use std::collections::BTreeMap;
        BTreeSet: use std::collections::BTreeSet;
        BinaryHeap: use std::collections::BinaryHeap;
        FromStr: use std::str::FromStr;
        HashMap: use std::collections::HashMap;
        HashSet: use std::collections::HashSet;
        PathBuf: use std::path::PathBuf;
        Rc: use std::rc::Rc;
        RefCell: use std::cell::RefCell;
        VecDeque: use std::collections::VecDeque;
  - id: rust.moved-value
    severity: error
    match: 'error\[E0382\]: .*moved value: `(?P<name>[^`]+)`'
    cause: ${name} is used after it was moved.
    hint: Pass or loop over a reference to it, or clone it before the move.
  - id: rust.not-mutable
    severity: error
    match: 'error\[E0(596|384)\]: cannot (borrow|assign twice to immutable variable) `(?P<name>[^`]+)`'
    cause: ${name} is changed, and is not mutable.
    hint: Declare it with let mut, or take it as &mut.
  - id: rust.borrow-conflict
    severity: error
    match: 'error\[E0(499|502|506)\]: cannot (borrow|assign to) `(?P<name>[^`]+)`'
    cause: ${name} is changed while it is borrowed.
    hint: Copy or clone what you need first, so that the earlier borrow ends before the change.
  - id: rust.type-mismatch
    severity: error
    match: 'error\[E0308\]: '
    cause: A value is not of the expected type.
    hint: Compare "expected" and "found". A function's last expression has no semicolon; &str becomes String with to_string().
  - id: rust.missing-trait
    severity: error
    match: 'error\[E0(277|369)\]: '
    cause: A type lacks a trait that this use needs.
    hint: "Derive it, as in #[derive(Debug, PartialEq)], or add the bound. The ? operator needs a function that returns Result or Option."
