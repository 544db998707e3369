//! The order in which functions are bufferized.

/// The functions in levels, each of which calls only earlier levels and the functions that are assumed.
pub(super) struct CallOrder {
    pub(super) levels: Vec<Vec<usize>>,
    /// For each function, whether it lies on a cycle of calls or between two, so that its callers cannot wait for it.
    pub(super) is_assumed: Vec<bool>,
}

impl CallOrder {
    /// `callees` has the numbers of the functions that each function calls.
    pub(super) fn new(callees: &[Vec<usize>]) -> Self {
        let mut callers = vec![Vec::new(); callees.len()];
        for (caller, called) in callees.iter().enumerate() {
            called.iter().for_each(|&callee| callers[callee].push(caller));
        }
        let (none, mut is_assumed) = (vec![false; callees.len()], vec![true; callees.len()]);
        let (from_below, from_above) = (peel(callees, &callers, &none), peel(&callers, callees, &none));
        from_below.iter().chain(&from_above).flatten().for_each(|&function| is_assumed[function] = false);
        Self { levels: peel(callees, &callers, &is_assumed), is_assumed }
    }
}

/// Takes away, level by level, the nodes that wait for nothing. Nothing waits for one that is `ignored`.
fn peel(awaited: &[Vec<usize>], waiting: &[Vec<usize>], ignored: &[bool]) -> Vec<Vec<usize>> {
    let count = |nodes: &Vec<usize>| nodes.iter().filter(|&&node| !ignored[node]).count();
    let mut counts: Vec<usize> = awaited.iter().map(count).collect();
    let mut level: Vec<usize> = (0..counts.len()).filter(|&node| counts[node] == 0).collect();
    let mut levels = Vec::new();
    while !level.is_empty() {
        let mut next = Vec::new();
        for &waiter in level.iter().filter(|&&node| !ignored[node]).flat_map(|&node| &waiting[node]) {
            counts[waiter] -= 1;
            next.extend((counts[waiter] == 0).then_some(waiter));
        }
        next.sort_unstable();
        levels.push(std::mem::replace(&mut level, next));
    }
    levels
}

#[cfg(test)]
mod tests {
    use super::CallOrder;

    #[test]
    fn only_recursive_functions_are_assumed() {
        // 0 calls the cycle of 1 and 2, which calls 3. 4 calls 0 twice.
        let order = CallOrder::new(&[vec![1], vec![2], vec![1, 3], vec![], vec![0, 0]]);
        assert_eq!(order.is_assumed, [false, true, true, false, false]);
        assert_eq!(order.levels, [vec![0, 1, 3], vec![2, 4]]);
    }
}
