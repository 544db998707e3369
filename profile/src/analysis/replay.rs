//! Runs a task graph again on paper, with any number of cores.
//!
//! A task does its own work, then runs its fan-outs one after another. The tasks of one fan-out are
//! independent, and a free core takes the ready task with the longest chain of work. The process itself
//! is the root task. Memory bandwidth and contention are not modelled, so the result is a best case.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

pub(super) struct Plan {
    /// Each task's own work. The root comes last.
    work: Vec<u64>,
    /// Each task's longest chain of work.
    chain: Vec<u64>,
    /// The fan-outs of the tasks that have any, each with its longest task first.
    forks: HashMap<usize, Vec<Vec<u32>>>,
    parent: Vec<u32>,
}

impl Plan {
    /// Each fork is its owner, or `None` for the root, and its tasks.
    pub(super) fn new<'a>(
        serial: u64,
        tasks: impl Iterator<Item = u64>,
        forks: impl Iterator<Item = (Option<usize>, &'a [u32])>,
    ) -> Self {
        let work: Vec<u64> = tasks.chain([serial]).collect();
        let mut plan = Plan { chain: work.clone(), parent: vec![0; work.len()], work, forks: HashMap::new() };
        for (owner, tasks) in forks.filter(|(_, tasks)| !tasks.is_empty()) {
            let owner = owner.unwrap_or(plan.root());
            plan.forks.entry(owner).or_default().push(tasks.to_vec());
            tasks.iter().for_each(|&task| plan.parent[task as usize] = owner as u32);
        }
        // Every task has one parent, so a cycle in a damaged trace cannot be reached from the root.
        let mut owners = vec![plan.root()];
        let mut next = 0;
        while let Some(&owner) = owners.get(next) {
            let children = plan.forks_of(owner).iter().flatten().map(|&task| task as usize);
            owners.extend(children.filter(|task| plan.forks.contains_key(task)));
            next += 1;
        }
        for &owner in owners.iter().rev() {
            for tasks in plan.forks.get_mut(&owner).into_iter().flatten() {
                tasks.sort_by_cached_key(|&task| Reverse(plan.chain[task as usize]));
            }
            let forked: u64 = plan.longest_children(owner).map(|task| plan.chain[task]).sum();
            plan.chain[owner] += forked;
        }
        plan
    }

    /// The length of the critical path.
    pub(super) fn length(&self) -> u64 {
        self.chain[self.root()]
    }

    /// The tasks on the critical path, each before those that it starts.
    pub(super) fn critical_tasks(&self) -> Vec<usize> {
        let mut path = Vec::new();
        let mut stack = vec![self.root()];
        while let Some(task) = stack.pop() {
            path.push(task);
            stack.extend(self.longest_children(task).rev());
        }
        path.split_off(1)
    }

    /// The wall time on `cores` cores.
    pub(super) fn replay(&self, cores: usize) -> u64 {
        // Each entry is the tasks of one fan-out that have not started, after the first one's chain.
        let mut ready = BinaryHeap::<(u64, &[u32])>::new();
        let mut running = BinaryHeap::from([Reverse((self.work[self.root()], self.root()))]);
        // For a task that has fanned out: its next fan-out, and how many tasks it is waiting for.
        let mut progress: HashMap<usize, (usize, usize)> = HashMap::new();
        let mut now = 0;
        loop {
            while running.len() < cores
                && let Some((_, [task, rest @ ..])) = ready.pop()
            {
                running.push(Reverse((now + self.work[*task as usize], *task as usize)));
                ready.extend(rest.first().map(|&next| (self.chain[next as usize], rest)));
            }
            let Some(Reverse((end, mut task))) = running.pop() else { return now };
            now = end;
            loop {
                let next = progress.get(&task).map_or(0, |&(next, _)| next);
                if let Some(tasks) = self.forks_of(task).get(next) {
                    progress.insert(task, (next + 1, tasks.len()));
                    ready.push((self.chain[tasks[0] as usize], tasks));
                    break;
                }
                if task == self.root() {
                    return now;
                }
                task = self.parent[task] as usize;
                let (_, waiting) = progress.entry(task).or_default();
                *waiting -= 1;
                if *waiting > 0 {
                    break;
                }
            }
        }
    }

    fn root(&self) -> usize {
        self.work.len() - 1
    }

    fn forks_of(&self, task: usize) -> &[Vec<u32>] {
        self.forks.get(&task).map_or(&[], Vec::as_slice)
    }

    /// From each of the task's fan-outs, the task with the longest chain.
    fn longest_children(&self, task: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.forks_of(task).iter().map(|tasks| tasks[0] as usize)
    }
}
