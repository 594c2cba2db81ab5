"""Asset sheets for tests."""

import io

import openpyxl


def workbook(edit=None, **worksheets):
    """An xlsx file. A cell is a value, or a value and its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in worksheets.items():
        sheet = book.create_sheet(title)
        for row, cells in enumerate(rows, 1):
            for column, given in enumerate(cells, 1):
                value, *formats = given if isinstance(given, tuple) else (given,)
                cell = sheet.cell(row, column, value)
                if formats:
                    cell.number_format = formats[0]
    if edit:
        edit(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def send(api, sheet, fabric="pod", headers=None, **query):
    headers = {"Content-Type": "text/csv", **(headers or {})}
    return api.http.post(
        f"/v1/fabrics/{fabric}/imports", content=sheet, params=query, headers=headers
    )


def imported(api, sheet, **options):
    reply = send(api, sheet, **options)
    assert reply.status_code == 200, reply.text
    return reply.json()


def labels(api, fabric="pod"):
    return {d["name"]: d["labels"] for d in api.items("devices", fabric=fabric) if d["labels"]}
