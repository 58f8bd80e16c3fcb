"""Writers of tables and recordings of a given size. Each streams, to need little memory."""

import io
import itertools
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import av
import numpy as np
import soundfile
import xlsxwriter

SOURCE, REFERENCE = "商店九点开门。", "The shop opens at nine."
ITEM_HEADER, RESPONSE_HEADER = "item,source,reference,keywords", "candidate,item,transcript"
SAMPLE_RATE = 16_000

_SHEET_MEMBER = "xl/worksheets/sheet1.xml"
_SHEET_START = (
    '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
)
_ODS_TYPE = "application/vnd.oasis.opendocument.spreadsheet"
_ODS_START = (
    "<office:document-content "
    + " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    + '><office:body><office:spreadsheet><table:table table:name="Sheet1">'
)
_ODS_END = "</table:table></office:spreadsheet></office:body></office:document-content>"

Rows = Iterable[Sequence[str]]


def write_csv(path: Path, header: str, lines: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"{line}\r\n" for line in itertools.chain([header], lines))
    return path


def write_xlsx(path: Path, rows: Rows, stray_cell: tuple[str, int] | None = None) -> Path:
    """Write `rows`, and a filled cell at the column letters and row number of `stray_cell`."""
    template = io.BytesIO()
    with xlsxwriter.Workbook(template) as workbook:
        workbook.add_worksheet()

    def format_row(number: int, cells: Iterable[tuple[str, str]]) -> str:
        elements = (
            f'<c r="{column}{number}" t="inlineStr"><is><t>{text}</t></is></c>'
            for column, text in cells
        )
        return f'<row r="{number}">{"".join(elements)}</row>'

    pieces = itertools.chain(
        [_SHEET_START],
        (format_row(n, zip("ABCD", cells, strict=False)) for n, cells in enumerate(rows, 1)),
        [format_row(stray_cell[1], [(stray_cell[0], "x")])] if stray_cell else [],
        ["</sheetData></worksheet>"],
    )
    with zipfile.ZipFile(template) as source, _create_archive(path) as archive:
        for name in set(source.namelist()) - {_SHEET_MEMBER}:
            archive.writestr(name, source.read(name))
        _write_member(archive, _SHEET_MEMBER, pieces)
    return path


def write_ods(path: Path, rows: Rows, last_row_repeats: int = 1) -> Path:
    def format_row(cells: Sequence[str], repeats: int = 1) -> str:
        elements = "".join(
            f'<table:table-cell office:value-type="string"><text:p>{text}</text:p>'
            "</table:table-cell>"
            for text in cells
        )
        attribute = f' table:number-rows-repeated="{repeats}"' if repeats > 1 else ""
        return f"<table:table-row{attribute}>{elements}</table:table-row>"

    pieces = itertools.chain(
        [_ODS_START],
        (
            format_row(cells, 1 if following else last_row_repeats)
            for cells, following in itertools.pairwise(itertools.chain(rows, [()]))
        ),
        [_ODS_END],
    )
    with _create_archive(path) as archive:
        archive.writestr("mimetype", _ODS_TYPE)
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        _write_member(archive, "content.xml", pieces)
    return path


def write_wav(
    path: Path, seconds: int, channel_count: int = 1, sample_rate: int = SAMPLE_RATE
) -> None:
    with soundfile.SoundFile(path, "w", sample_rate, channel_count) as file:
        for _ in range(seconds):
            file.write(np.zeros((sample_rate, channel_count), np.int16))


def write_compressed_audio(
    path: Path, codec: str, seconds: int, track_count: int = 1, gap_seconds: int = 0
) -> None:
    """Write mono tracks that repeat one packet of a tone, with a gap halfway if `gap_seconds`."""
    tone = 0.3 * np.sin(np.arange(SAMPLE_RATE, dtype=np.float32) / 5)
    with av.open(str(path), "w") as file:
        streams = [file.add_stream(codec, SAMPLE_RATE, layout="mono") for _ in range(track_count)]
        templates = []
        for stream in streams:
            assert isinstance(stream, av.AudioStream)
            frame = av.AudioFrame.from_ndarray(tone[None], "fltp", "mono")
            frame.rate, frame.pts = SAMPLE_RATE, 0
            templates.append(stream.encode(frame)[0])
        ticks = templates[0].duration or 1
        for timestamp in range(0, seconds * SAMPLE_RATE, ticks):
            offset = gap_seconds * SAMPLE_RATE if 2 * timestamp > seconds * SAMPLE_RATE else 0
            for stream, template in zip(streams, templates, strict=True):
                packet = av.Packet(bytes(template))
                packet.stream, packet.time_base, packet.duration = stream, template.time_base, ticks
                packet.pts = packet.dts = timestamp + offset
                file.mux(packet)


def _create_archive(path: Path) -> zipfile.ZipFile:
    return zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)


def _write_member(archive: zipfile.ZipFile, name: str, pieces: Iterable[str]) -> None:
    with io.TextIOWrapper(archive.open(name, "w"), "utf-8") as file:
        file.writelines(pieces)
