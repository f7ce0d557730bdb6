"""Small PDFs and Word files, written in a few lines."""

import io


def column(lines, top=760, left=50, size=10):
    """Lines of Courier, as (left, baseline, size, text). An empty one leaves a gap."""
    return [(left, top - 1.2 * size * row, size, line) for row, line in enumerate(lines) if line]


def pdf(*pages):
    """Each page is a list of such lines, or the bytes of its deflated content."""
    font = b"<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >> >> >>"
    kids = b" ".join(b"%d 0 R" % (3 + 2 * number) for number in range(len(pages)))
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", b"<< /Type /Pages /Kids [%b] /Count %d >>" % (kids, len(pages))]
    for page in pages:
        content, kind = (
            (page, b"/Filter /FlateDecode") if isinstance(page, bytes) else (b"".join(map(_shown, page)), b"")
        )
        objects.append(
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources %b /Contents %d 0 R >>"
            % (font, len(objects) + 2)
        )
        objects.append(b"<< /Length %d %b >>\nstream\n%b\nendstream" % (len(content), kind, content))
    body, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, item in enumerate(objects, start=1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, item)
    return body + table + b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF" % (len(objects) + 1, len(body))


def _shown(line):
    left, baseline, size, text = line
    return b"BT /F %f Tf %f %f Td <%b> Tj ET\n" % (size, left, baseline, text.encode("cp1252").hex().encode())


def word(body):
    """A document whose body is this XML, with a header."""
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    document, file = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "A header"
    other = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    document.element.body[:0] = parse_xml(f"<w:body {nsdecls('w')} {other}>{body}</w:body>")
    document.save(file)
    return file.getvalue()
