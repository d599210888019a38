"""Lays out a table in Markdown."""


def table(rows: list[dict[str, str]]) -> list[str]:
    """Gives its lines. Each row maps the columns' titles to its cells."""
    header = {title: title for title in rows[0]}
    widths = {key: max(len(row[key]) for row in [header, *rows]) for key in header}
    rule = {key: "-" * width for key, width in widths.items()}
    return [
        "| " + " | ".join(row[key].ljust(widths[key]) for key in header) + " |"
        for row in [header, rule, *rows]
    ]
