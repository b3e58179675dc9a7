"""Making a user's files, and reading them as a build does."""

from openpyxl import Workbook

from vqaforge.core.errors import Rejected
from vqaforge.documents.files import DocumentFile
from vqaforge.wiki.pages.extract import extract_article


def save(folder, content, name="data.csv"):
    (path := folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(folder, change=lambda book: None, **sheets):
    """Save a workbook with these rows on its sheets, after `change` has formatted it."""
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(path := folder / "Book1.xlsx")
    return path


def read(path, **options):
    [(_, page)] = DocumentFile(path, "MIT", **options).pages()
    if isinstance(page, Rejected):
        raise page
    return extract_article(page)


def tables(path, **options):
    """Return each table's header and then the values of its rows, without totals."""
    return [
        [[column.name for column in table.columns], *([cell.value for cell in row] for row in table.data_rows)]
        for table in read(path, **options).tables
    ]
