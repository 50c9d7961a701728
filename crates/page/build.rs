//! Writes the vocabulary of `cl100k_base` as a hash table that is used in place. Building one when
//! the program starts would take several times as long as fetching a page.

use std::error::Error;
use std::path::PathBuf;

#[path = "src/tokens/slots.rs"]
mod slots;

/// The tokens of ordinary text. The special ones follow them.
const TOKENS: u32 = 100_256;

fn main() -> Result<(), Box<dyn Error>> {
    let tokeniser = tiktoken_rs::cl100k_base()?;
    let (mut bytes, mut starts) = (Vec::new(), vec![0_u32]);
    let mut table = vec![slots::EMPTY; slots::COUNT];
    for rank in 0..TOKENS {
        let token = tokeniser.decode_bytes(&[rank])?;
        let slot = slots::of(&token).find(|&slot| table[slot] == slots::EMPTY);
        table[slot.ok_or("the table is full")?] = rank;
        bytes.extend(token);
        starts.push(u32::try_from(bytes.len())?);
    }
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    let as_bytes =
        |numbers: Vec<u32>| Vec::from_iter(numbers.into_iter().flat_map(u32::to_le_bytes));
    std::fs::write(folder.join("token_bytes"), bytes)?;
    std::fs::write(folder.join("token_starts"), as_bytes(starts))?;
    std::fs::write(folder.join("token_table"), as_bytes(table))?;
    println!("cargo::rerun-if-changed=src/tokens/slots.rs");
    Ok(())
}
