//! Which fields are columns.

use std::collections::BTreeSet;

use rtype::{Error, ErrorKind, Kind, Segment, Type};

pub struct Column {
    pub name: &'static str,
    pub ty: Type,
    pub index_path: Vec<usize>,
}

impl Column {
    pub fn blame(&self, error: Error) -> Error {
        error.within(Segment::field(self.name))
    }
}

/// The columns of a struct, in the order of its fields.
pub fn columns(row: Type) -> Result<Vec<Column>, Error> {
    if row.kind() != Kind::Struct {
        let message = format!("expected a struct, found `{row}`");
        return Err(Error::new(ErrorKind::TypeMismatch, message));
    }
    let mut found = Vec::<Column>::new();
    for field in row.fields().filter(|field| field.tag("db") != Some("-")) {
        let columns = if field.is_embedded() && field.ty().kind() == Kind::Struct {
            columns(field.ty())?
        } else {
            let name = field.tag("db").unwrap_or(field.name());
            vec![Column { name, ty: field.ty(), index_path: Vec::new() }]
        };
        for mut column in columns {
            if found.iter().any(|earlier| earlier.name == column.name) {
                let message = "two fields have this column; give one another `db` tag";
                return Err(column.blame(Error::new(ErrorKind::Duplicate, message)));
            }
            column.index_path.insert(0, field.index());
            found.push(column);
        }
    }
    Ok(found)
}

/// Numbers the names that a join repeats, as SQLite does for a subquery: `id`, `id:1`.
pub fn distinct(names: &[String]) -> Vec<String> {
    let (mut distinct, mut seen) = (Vec::new(), BTreeSet::new());
    for name in names {
        let (mut free, mut number) = (name.clone(), 0);
        while !seen.insert(free.clone()) {
            number += 1;
            free = format!("{name}:{number}");
        }
        distinct.push(free);
    }
    distinct
}

/// Puts `columns` in the order of a query's `names`, which must name each of them once.
pub fn in_order(mut columns: Vec<Column>, names: &[String]) -> Result<Vec<Column>, Error> {
    let mut ordered = Vec::new();
    for name in names {
        let position = columns.iter().position(|column| column.name == name).ok_or_else(|| {
            Error::new(ErrorKind::UnknownField, format!("no field is left for the column `{name}`"))
        })?;
        ordered.push(columns.remove(position));
    }
    match columns.first() {
        None => Ok(ordered),
        Some(column) => {
            Err(column.blame(Error::new(ErrorKind::MissingField, "the query lacks this column")))
        }
    }
}
