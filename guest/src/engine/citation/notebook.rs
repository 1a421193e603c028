//! A Jupyter notebook is JSON, so each line of a cell is stored in quote marks and with escapes.

const EXTENSION: &str = ".ipynb";

pub fn is_notebook(path: &str) -> bool {
    path.ends_with(EXTENSION)
}

/// `report.ipynb` from `report.ipynb#cell-3` or `report.ipynb (cell 3)`. Any other path stays as it is.
pub fn without_cell(path: &str) -> &str {
    match path.rsplit_once(EXTENSION) {
        Some((stem, cell)) if cell.starts_with(['#', ':', ' ', ',', '[']) && !cell.contains('/') => {
            &path[..stem.len() + EXTENSION.len()]
        }
        _ => path,
    }
}

/// The cells and their outputs as an editor shows them: the value of each JSON string, on the line of the file
/// where it stands. The notebook's structure is not read, so this holds for every version of the format.
pub fn shown_text(notebook: &str) -> String {
    let mut shown = String::with_capacity(notebook.len());
    for mut line in notebook.split('\n') {
        while let Some(start) = line.find('"') {
            let mut strings = serde_json::Deserializer::from_str(&line[start..]).into_iter::<String>();
            let Some(Ok(value)) = strings.next() else { break };
            line = &line[start + strings.byte_offset()..];
            let is_a_key = line.trim_start().starts_with(':');
            if !is_a_key {
                shown.push_str(value.replace(['\n', '\r'], " ").trim_end());
                shown.push(' ');
            }
        }
        shown.push('\n');
    }
    shown
}
