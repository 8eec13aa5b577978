"""Truncated, oversized and mangled files get a refusal, never a crash."""

import gzip
import io
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat
from scipy.sparse import csc_matrix

from rbm_course.data import formats, read_data, refusals

IDX = struct.pack(">2xBB3I", 8, 3, 3, 2, 2) + bytes(range(244, 256))
PIECES = [b"", b",", b";", b" ", b"\n", b"\r", b'"', b"#", b"-", b"9", b"\0", b"\xff", b"label"]


@pytest.mark.parametrize(
    "name",
    [
        "esl_zip_train_style.gz",
        "excel_xlsx_nxp_label.xlsx",
        "numpy_save_pxn.npy",
        "numpy_savez_named_nxp.npz",
        "octave_course_struct_default_text.mat",
        "octave_save_default_text_pxn.mat",
        "octave_save_v6_pxn.mat",
        "octave_course_struct_v7.mat",
        "r_save_one_object.RData",
        "r_saverds_matrix_xz_pxn.rds",
    ],
)
def test_truncated_file(name, examples, write):
    contents = (examples / name).read_bytes()
    for length in (len(contents) // 2, len(contents) - 12):
        with pytest.raises(ValueError, match="cut short"):
            read_data(write(contents[:length], name), cases="columns")


def test_small_file_that_declares_a_huge_array(write, tmp_path):
    npy = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**5, 10**5)}
    np.lib.format.write_array_header_1_0(npy, header)
    sparse = io.BytesIO()
    savemat(sparse, {"X": csc_matrix((10**6, 1000))})
    for contents in (
        npy.getvalue(),
        sparse.getvalue(),
        struct.pack(">2xBB3I", 8, 3, 10**6, 1000, 1000),
        "# name: X\n# type: sparse matrix\n# nnz: 0\n# rows: 100000\n# columns: 100000\n",
    ):
        with pytest.raises(ValueError, match=r"too large.*250,000,000"):
            read_data(write(contents))


def test_huge_r_sequence_is_refused_before_it_is_expanded(write):
    start = b"X\n" + struct.pack(">4i", 3, 0x40300, 0x30500, 5) + b"UTF-8"
    kind = struct.pack(">5i", 238, 2, 1, 0x40009, 15) + b"compact_realseq"
    package = struct.pack(">4i", 2, 1, 0x40009, 4) + b"base" + struct.pack(">5i", 2, 13, 1, 14, 254)
    with pytest.raises(ValueError, match="too large"):  # saveRDS(1:1e15)
        read_data(write(start + kind + package + struct.pack(">2i3di", 14, 3, 1e15, 1, 1, 254)))


def test_blank_lines_do_not_count_towards_the_limit(write, monkeypatch):
    monkeypatch.setattr(refusals, "MAX_VALUES", 300)
    text = "0,1,1\n" * 100 + "\n" * 1000
    assert read_data(write(text), cases="rows").inputs.shape == (3, 100)
    with pytest.raises(ValueError, match="too large: 101 x 3"):
        read_data(write(text + "0,1,1\n"), cases="rows")


def test_small_file_that_unpacks_past_the_limit(write, tmp_path, monkeypatch):
    for module in (formats, refusals):
        monkeypatch.setattr(module, "MAX_BYTES", 50_000)
    zeros = np.zeros((100, 100))
    np.savez_compressed(tmp_path / "a.npz", zeros)
    savemat(tmp_path / "a.mat", {"data": {"inputs": zeros}}, do_compression=True)
    for path in (tmp_path / "a.npz", tmp_path / "a.mat", write(gzip.compress(b"0,0\n" * 20_000))):
        with pytest.raises(ValueError, match="too large"):
            read_data(path)


def test_mat_file_that_crashes_scipy(examples, write):
    contents = bytearray((examples / "octave_save_v6_pxn.mat").read_bytes())
    contents[184] = 0  # the type of the values
    with pytest.raises(ValueError, match="damaged"):
        read_data(write(contents, "data.mat"))


def test_git_lfs_pointer(write):
    with pytest.raises(ValueError, match="git lfs pull"):
        read_data(write("version https://git-lfs.github.com/spec/v1\nsize 12\n", "data.mat"))


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match="does not exist"):
        read_data(tmp_path / "absent.csv")
    with pytest.raises(OSError, match="not a regular file"):
        read_data(tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        "idx",
        "kaggle_style_label_0_255.csv",
        "r_write_csv2_pxn.csv",
        "r_mass_write_matrix_pxn.txt",
        "octave_course_struct_default_text.mat",
        "r_saverds_dataframe_nxp_label.rds",
    ],
)
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(PIECES))))
def test_mangled_file_is_read_or_refused(name, edits, examples, tmp_path_factory):
    contents = IDX if name == "idx" else (examples / name).read_bytes()
    contents = bytearray(gzip.decompress(contents) if name.endswith(".rds") else contents)
    for share, length, piece in edits:
        start = int(share * len(contents))
        contents[start : start + length] = piece
    path = tmp_path_factory.getbasetemp() / "mangled"
    path.write_bytes(contents)
    try:
        data = read_data(path, cases="columns" if "pxn" in name else None)
    except ValueError as error:
        assert str(error).startswith(f"{path}: ")  # a refusal of ours, not a library's own error
    else:
        assert 0 <= data.inputs.min() <= data.inputs.max() <= 1
        assert data.labels is None or data.labels.shape == data.inputs.shape[1:]
