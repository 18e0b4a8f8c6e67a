//! Rows of a SQLite database to and from any struct.
//!
//! A field is a column, named by its `db` tag or else by its own name. `db = "-"` leaves a field
//! out, and the fields of an embedded struct are columns too.

#![forbid(unsafe_code)]

mod cell;
mod column;

use rtype::{Any, Builder, Error, ErrorKind, FieldSpec, Reflect, Segment, Type, Value};
use rusqlite::types::Value as Cell;
use rusqlite::{Connection, Params};

use column::{Column, columns};

/// Creates `table`, with the columns of the struct type `row`.
pub fn create_table(db: &Connection, table: &str, row: Type) -> Result<(), Error> {
    let declare = |column: &Column| {
        let declared = cell::declaration(column.ty).map_err(|error| column.blame(error))?;
        Ok(format!("{} {declared}", quoted(column.name)))
    };
    let declarations = columns(row)?.iter().map(declare).collect::<Result<Vec<_>, Error>>()?;
    let sql = format!("CREATE TABLE {} ({}) STRICT", quoted(table), declarations.join(", "));
    db.execute(&sql, []).map(drop).map_err(failed)
}

/// Adds the struct `row` to `table`.
pub fn insert<'r>(db: &Connection, table: &str, row: impl Into<Value<'r>>) -> Result<(), Error> {
    let row = row.into();
    let columns = columns(row.ty())?;
    let write = |column: &Column| {
        row.field(&column.index_path).and_then(cell::write).map_err(|error| column.blame(error))
    };
    let cells = columns.iter().map(write).collect::<Result<Vec<_>, _>>()?;
    let names: Vec<_> = columns.iter().map(|column| quoted(column.name)).collect();
    let (names, marks) = (names.join(", "), vec!["?"; cells.len()].join(", "));
    let sql = format!("INSERT INTO {} ({names}) VALUES ({marks})", quoted(table));
    db.execute(&sql, rusqlite::params_from_iter(cells)).map(drop).map_err(failed)
}

/// The rows of a query as `T`s. The query must give each column of `T` once, and no other.
pub fn select<T: Reflect + 'static>(
    db: &Connection,
    sql: &str,
    params: impl Params,
) -> Result<Vec<T>, Error> {
    let rows = Rows::fetch(db, sql, params)?;
    rows.build(Type::of::<Vec<T>>())?.take()
}

/// The rows of any query, as a list of structs whose type is made from the result.
pub fn query(db: &Connection, sql: &str, params: impl Params) -> Result<Any, Error> {
    let mut rows = Rows::fetch(db, sql, params)?;
    rows.names = column::distinct(&rows.names);
    let field = |(at, name): (usize, &String)| {
        Ok(FieldSpec::new(name, cell::common_type(rows.cells.iter().map(|row| &row[at]))?))
    };
    let fields = rows.names.iter().enumerate().map(field).collect::<Result<Vec<_>, Error>>()?;
    rows.build(Type::list_of(Type::struct_of("Row", fields)?)?)
}

/// The result of a query.
struct Rows {
    names: Vec<String>,
    cells: Vec<Vec<Cell>>,
}

impl Rows {
    fn fetch(db: &Connection, sql: &str, params: impl Params) -> Result<Self, Error> {
        let mut statement = db.prepare(sql).map_err(failed)?;
        let names: Vec<_> = statement.column_names().map(String::from).collect();
        let rows =
            statement.query_map(params, |row| (0..names.len()).map(|at| row.get(at)).collect());
        let cells = rows.and_then(Iterator::collect).map_err(failed)?;
        Ok(Self { names, cells })
    }

    /// Makes a value of the type `list`, with a struct for each row.
    fn build(self, list: Type) -> Result<Any, Error> {
        let columns = column::in_order(columns(list.element()?)?, &self.names)?;
        let mut list = Builder::new(list);
        for (number, cells) in self.cells.into_iter().enumerate() {
            let row = list.push()?;
            for (column, cell) in columns.iter().zip(cells) {
                let field = row.field(&column.index_path)?;
                let value = cell::read(cell, field.ty())
                    .map_err(|error| column.blame(error).within(Segment::Index(number)))?;
                field.set(value)?;
            }
        }
        list.build()
    }
}

fn quoted(identifier: &str) -> String {
    format!("\"{}\"", identifier.replace('"', "\"\""))
}

fn failed(cause: rusqlite::Error) -> Error {
    Error::new(ErrorKind::Io, &cause).caused_by(cause)
}
