"""Tables of words, numbers and gaps, read into DataFrames."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from rbm_course.data.frames import read_frame

MIXED = pd.DataFrame(
    {
        "species": ["Adelie", "Gentoo penguin", np.nan, "Adelie"],
        "island; main": ["Dream", "Biscoe, north", "None", "two\nlines"],
        "year": [2007, 2008, 2008, 2009],
        "ringed": [True, False, False, True],
        "bill": [np.nan, 47.5, 39.25, 1.125],
    }
)
WORDS = pd.DataFrame({"cap shape": ["flat top", "bell", "bell"], "odour": ["no", np.nan, "foul"]})


def csv(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


FORMS = {
    "plain": csv,
    "semicolons and decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "tabs": lambda f: csv(f, sep="\t"),
    "R's NA and quotes": lambda f: csv(f, na_rep="NA", quoting=2),
    "Excel's": lambda f: "\ufeff" + csv(f, lineterminator="\r\n", na_rep="#N/A"),
    "titles": lambda f: "Field notes\nSecond season\n\n" + csv(f, sep=";"),
    "padded title": lambda f: "Field notes,,,,\n,,,,\n" + csv(f),
    "blank rows": lambda f: csv(f, lineterminator="\n\n") + ",,\n",
    "margin": lambda f: csv(pd.concat([pd.Series(np.nan, f.index, name=""), f], axis=1)),
}


@pytest.mark.parametrize("frame", [MIXED, WORDS], ids=["mixed", "words"])
@pytest.mark.parametrize("form", FORMS)
def test_another_form_gives_the_same_frame(form, frame, write):
    assert_frame_equal(read_frame(write(FORMS[form](frame))), frame)


def test_decimal_commas_are_not_taken_for_the_separator(write):
    frame = read_frame(write("Ann;Rome;left;1,72\nBo;Oslo;right;1,8\n"), header=False)
    assert frame["column 4"].tolist() == [1.72, 1.8]


def test_spaces_in_text_are_not_taken_for_the_separator(write):
    frame = read_frame(write("day,town,n\n12 May 2020,Rome,5\n13 May 2020,Oslo,7\n"))
    assert frame["day"].tolist() == ["12 May 2020", "13 May 2020"]


@pytest.mark.parametrize("options", [{}, {"sep": " ", "index_label": False}])
def test_row_names_become_the_index(options, write):
    frame = MIXED.dropna().set_axis(["b", "a"])
    assert_frame_equal(read_frame(write(csv(frame, index=True, **options))), frame)


def test_an_accent_is_the_same_however_it_is_stored(write):
    frame = read_frame(write("place,n\ncaf\u00e9,1\ncafe\u0301,2\n"))
    assert frame["place"].nunique() == 1


def test_workbook(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        MIXED.to_excel(book, sheet_name="birds", index=False, startrow=2, startcol=1)
        book.sheets["birds"]["A1"] = "Field notes"
        WORDS.to_excel(book, sheet_name="fungi", index=False)
        pd.Series(["Seen in May"], name="Notes").to_excel(book, sheet_name="notes", index=False)
    assert_frame_equal(read_frame(tmp_path / "a.xlsx", variable="birds"), MIXED)
    with pytest.raises(ValueError, match=r"birds, fungi\..*--variable birds"):
        read_frame(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5.1,setosa\n4.9,setosa\n", "Row 1 .* could be data"),
        ("y,n\nn,n\ny,y\n", "Row 1 .* could be data"),
        ("town,2019\nRome,3\n", "Row 1 .* could be data"),
        ("a,a\nx,1\n", "Two columns are called 'a'"),
        ("a,b\nx,1\na,b\ny,2\n", "Row 3 repeats the header"),
        ("a,b\nx,1\ny,2\nTotal,3\n", r"Row 4 \(Total\) is not a case"),
        ("a b c\n1 2 3\n4  6\n7 8 9\n", "Row 3 has too few cells"),
        ("a,b,c\nx,1,2\nSource: me\n", r"Row 3 \(Source: me\) is not a case"),
        ('a,b\nx,950\ny,"3,750"\n', "row 3, column 2 holds '3,750'"),
        ("a;b\n1,5;3.750\n2,5;950\n", "row 2, column 2 holds '3.750'"),
        ("a,b\n", "no rows"),
        ("", "empty"),
    ],
)
def test_refusal_names_the_cause(text, message, write):
    with pytest.raises(ValueError, match=message):
        read_frame(write(text))


def test_codes_keep_their_leading_zeros(write):
    frame = read_frame(write("zip,n\n01234,0\n90210,0.5\n"))
    assert frame.to_dict("list") == {"zip": ["01234", "90210"], "n": [0, 0.5]}


def test_words_in_another_encoding_are_not_garbled(tmp_path):
    (tmp_path / "a.csv").write_text("place,n\ncaf\u00e9,1\nbar,2\n", encoding="cp1252")
    with pytest.raises(ValueError, match="Save it as UTF-8"):
        read_frame(tmp_path / "a.csv")
