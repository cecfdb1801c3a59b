"""Writes one small table in every binary format, with the libraries that users have."""

import decimal
import gzip
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

here = Path(__file__).parent
wide = pd.DataFrame(
    {"item": ["q1", "q2", "q3"], "a": [True, False, True], "b": [0.0, 0.7, 1.0]}
)
text = wide.to_csv(index=False).encode()

(here / "wide.csv.gz").write_bytes(gzip.compress(text, mtime=0))
(here / "wide.csv.zst").write_bytes(pa.compress(text, "zstd", asbytes=True))
wide.astype({"b": "float32"}).to_parquet(here / "wide.parquet")
wide.astype({"a": "float16"}).set_index("item").rename_axis(None).to_parquet(
    here / "index.parquet", compression="zstd"
)
cells = [
    {
        "id": item,
        "model": model,
        "choices": [1, 2],
        "metrics": {"score": decimal.Decimal(str(float(score)))},
    }
    for item, model, score in wide.melt("item").itertuples(index=False)
]
pq.write_table(pa.Table.from_pylist(cells), here / "long.parquet", row_group_size=4)

book = openpyxl.Workbook()
book.active.title = "Notes"
book.active.append(["Results of the sweep"])
sheet = book.create_sheet("Scores")
for row in [
    ["Sweep"],
    [],
    [None, *wide],
    *([None, *row] for row in wide.itertuples(index=False)),
    [None, "Total", 2, 1.7],
]:
    sheet.append(row)
sheet["D5"].number_format = "0"  # it shows as 1
other = book.create_sheet("Other")
for row in [["item", "c"], ["q1", 1], ["q2", 0]]:
    other.append(row)
book.save(here / "wide.xlsx")

array = wide[["a", "b"]].to_numpy(float)
np.save(here / "rows.npy", np.ascontiguousarray(array))
np.save(here / "columns.npy", np.asfortranarray(array, ">f4"))
np.save(here / "objects.npy", wide.to_numpy(str))
