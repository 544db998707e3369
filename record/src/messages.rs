//! Takes what our flags made a program print out of its messages.
//!
//! Each filter reads to the end even if `rest` fails, since the program would otherwise block.

use std::io::{self, BufRead, BufReader, Read, Write};

/// What to do with the standard error of a run.
#[derive(Clone, Copy)]
pub(crate) enum Filter {
    /// Keeps a copy, and passes all on: the user has given the flag.
    Copy,
    /// Drops the line by which MLIR acknowledges `--profile-actions-to`.
    ActionsBanner,
    /// Keeps the reports of `--mlir-timing`, and passes the rest on.
    TimingReports,
}

impl Filter {
    pub(crate) fn apply(
        self,
        messages: impl Read,
        mut kept: impl Write,
        mut rest: impl Write,
    ) -> io::Result<()> {
        if let Self::TimingReports = self {
            return split(messages, kept, rest);
        }
        let mut messages = BufReader::new(messages);
        let mut line = Vec::new();
        while messages.read_until(b'\n', &mut line)? > 0 {
            let wanted = match self {
                Self::ActionsBanner => line.strip_suffix(b"ExecutionContext registered on the context\n"),
                _ => kept.write_all(&line).map(|()| None)?,
            };
            let _ = rest.write_all(wanted.unwrap_or(&line));
            line.clear();
        }
        Ok(())
    }
}

/// Copies the reports in `messages` to `reports`, and all else to `rest` as it comes. A report is:
///
/// ```text
/// ===------------------------===      Other reports start so too, so this line waits for the next.
///    ... Execution time report ...
///    (more lines)
///     0.0400 (100.0%)  Total
/// ```
fn split(messages: impl Read, mut reports: impl Write, mut rest: impl Write) -> io::Result<()> {
    let mut messages = BufReader::new(messages);
    let (mut line, mut ruler) = (Vec::new(), Vec::new());
    let mut is_in_report = false;
    while messages.read_until(b'\n', &mut line)? > 0 {
        let text = line.trim_ascii();
        is_in_report |= !ruler.is_empty() && text == b"... Execution time report ...";
        if is_in_report {
            reports.write_all(&ruler)?;
            reports.write_all(&line)?;
            ruler.clear();
            is_in_report = !text.ends_with(b"%)  Total");
        } else {
            let _ = rest.write_all(&ruler);
            ruler.clear();
            // The program's last message may lack its newline.
            let ruler_start = memchr::memmem::find(&line, b"===--------").unwrap_or(line.len());
            ruler.extend_from_slice(&line[ruler_start..]);
            let _ = rest.write_all(&line[..ruler_start]);
        }
        line.clear();
    }
    let _ = rest.write_all(&ruler);
    Ok(())
}

#[cfg(test)]
mod tests {
    const RULER: &str = "===-----------------===\n";

    #[test]
    fn only_timing_reports_are_taken_out() {
        let report = format!(
            "{RULER}  ... Execution time report ...\n{RULER}\n  0.1 ( 25.0%)  CSE\n  0.4 (100.0%)  Total\n"
        );
        let statistics = format!("{RULER}  ... Pass statistics report ...\n{RULER}");
        let messages = format!("warning: one\nno newline{report}{statistics}{report}last\n{RULER}");
        let (mut reports, mut rest) = (Vec::new(), Vec::new());
        super::split(messages.as_bytes(), &mut reports, &mut rest).unwrap();
        assert_eq!(String::from_utf8(reports).unwrap(), report.repeat(2));
        assert_eq!(
            String::from_utf8(rest).unwrap(),
            format!("warning: one\nno newline{statistics}last\n{RULER}")
        );
    }
}
