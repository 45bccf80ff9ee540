//! Prints results as Markdown, a row as soon as it is measured.

use crate::Result;
use crate::measure::Cost;

pub struct Row<'a> {
    pub name: &'a str,
    pub bytes: u64,
    /// Ours, then the peer's.
    pub costs: Result<[Cost; 2]>,
}

pub struct Table {
    is_processes: bool,
    large: Vec<[Cost; 2]>,
    small: Vec<[Cost; 2]>,
}

impl Table {
    pub fn processes(title: &str) -> Self {
        println!(
            "\n### {title}\n\n| input | KB | waveopt ms | peer ms | speed-up | in CPU time | waveopt MB | peer MB |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|--:|");
        Self { is_processes: true, large: Vec::new(), small: Vec::new() }
    }

    pub fn passes(title: &str) -> Self {
        println!("\n### {title}\n\n| input | KB | waveopt ms | peer ms | speed-up |\n|---|--:|--:|--:|--:|");
        Self { is_processes: false, large: Vec::new(), small: Vec::new() }
    }

    /// Small inputs are many, and appear only in the summary.
    pub fn add(&mut self, row: Row<'_>, is_large: bool) {
        let start = format!("| {} | {}", row.name, row.bytes / 1000);
        match row.costs {
            Err(error) => println!("{start} | not timed: {error} |"),
            Ok(costs) if !is_large => self.small.push(costs),
            Ok([ours, theirs]) => {
                print!(
                    "{start} | {:.3} | {:.3} | {:.1}x |",
                    ours.wall * 1e3,
                    theirs.wall * 1e3,
                    theirs.wall / ours.wall
                );
                if self.is_processes {
                    let megabytes = |cost: Cost| cost.memory as f64 / 1e6;
                    print!(" {:.1}x | {:.1} | {:.1} |", theirs.cpu / ours.cpu, megabytes(ours), megabytes(theirs));
                }
                println!();
                self.large.push([ours, theirs]);
            }
        }
    }

    pub fn finish(self) {
        println!();
        for (size, costs) in [("above", &self.large), ("under 100 KB", &self.small)] {
            if costs.is_empty() {
                continue;
            }
            let ratios = |of: fn(&Cost) -> f64| {
                let ratios = || costs.iter().map(|[ours, theirs]| of(theirs) / of(ours));
                let mean = (ratios().map(f64::ln).sum::<f64>() / costs.len() as f64).exp();
                format!("{mean:.2}x (worst {:.2}x)", ratios().fold(f64::INFINITY, f64::min))
            };
            print!("- Geometric mean of {} inputs {size}: speed-up {}", costs.len(), ratios(|cost| cost.wall));
            if self.is_processes {
                print!(", in CPU time {}, less memory {}", ratios(|cost| cost.cpu), ratios(|cost| cost.memory as f64));
            } else {
                let total = |tool: usize| costs.iter().map(|pair| pair[tool].wall).sum::<f64>();
                print!(", in total time {:.2}x", total(1) / total(0));
            }
            println!(".");
        }
    }
}
