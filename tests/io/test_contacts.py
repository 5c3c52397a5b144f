import gzip
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netspace as ns

ROWS = [(0, 1, 2), (1200, 2, 3), (3600, 1, 3), (50_400, 4, 1), (90_000, 3, 4)]
START = datetime(2024, 1, 12, 9, tzinfo=UTC)


def write(text, name="contacts.txt"):
    Path(name).write_bytes(text.encode())
    return name


def read(text, **options):
    return ns.read_contacts(write(text), **options)


def rows_of(contacts):
    return list(zip(contacts.times.tolist(), *contacts.labels[contacts.ends].tolist(), strict=True))


def lines(form, rows=ROWS):
    dates = [START + timedelta(seconds=t) for t, _, _ in rows]
    return "".join(
        form.format(t=t, i=i, j=j, d=d, unix=int(d.timestamp())) + "\n"
        for (t, i, j), d in zip(rows, dates, strict=True)
    )


@pytest.mark.parametrize(
    "text",
    [
        lines("{t} {i} {j}"),
        lines("{i} {j} {t}"),
        lines("{t}\t{i}\t{j}\tMED\tNUR"),
        lines("{t}.0,{i}.0,{j}.0"),
        lines("{t},0;{i};{j}"),
        lines("{i} {j} {t}", ROWS[::-1]),
        "# made by hand\n\n" + lines("{t} {i} {j}"),
        "\ufeffTime,Source,Target\r\n" + lines("{t},{i},{j}\r"),
        "Ward contacts;;\n;;\nt;i;j\n" + lines("{t};{i};{j}"),
        "to,weight,timeStamp,from\n" + lines("{j},7,{t},{i}"),
        "id,start_time,end_time,node_1,node_2\n" + lines("9{t},{t},1{t},{i},{j}"),
        ",when,who,whom\n" + lines("8{t},{t},{i},{j}"),
        "Zeit,Wer,Wen\n" + lines("{t},{i},{j}"),
    ],
)
def test_layouts_give_the_same_contacts(text):
    assert rows_of(read(text)) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        lines("{unix} {i} {j}"),
        "% sym unweighted\n" + lines("{i} {j} 1 {unix}"),
        lines("{d:%Y-%m-%d %H:%M:%S},{i},{j}"),
        lines("{d:%Y-%m-%d %H:%M:%S} {i} {j}"),
        lines("{i} {j} {d:%Y-%m-%dT%H:%M:%SZ}"),
        lines("{i},{j},{d:%Y/%m/%d %H:%M}"),
        lines("{i},{j},{d:%d/%m/%Y %H:%M}"),
        lines("{i};{j};{d:%d.%m.%y %H:%M}"),
        lines("{d.month}/{d.day}/{d:%Y %I:%M:%S %p},{i},{j}"),
        lines("{d:%m/%d/%Y %I:%M %p} {i} {j}"),
        lines("{d:%d %b %Y %H:%M},{i},{j}"),
        lines('"{d:%B %d, %Y %H:%M}",{i},{j}'),
        "date,time,a,b\n" + lines("{d:%Y-%m-%d,%H:%M},{i},{j}"),
        "time i j\n" + lines("{d:%Y-%m-%d %H:%M} {i} {j}"),
        "source target time\n" + lines("{i} {j} {d:%Y-%m-%d %H:%M}"),
    ],
)
def test_dates_give_the_same_contacts(text):
    assert rows_of(read(text)) == [(START.timestamp() + t, i, j) for t, i, j in ROWS]


def test_a_spreadsheet_s_numbers_for_dates():
    times = [(START.timestamp() + t, i, j) for t, i, j in ROWS]
    rows = "".join(f"{45_303.375 + t / 86_400:.5f},{i},{j}\n" for t, i, j in ROWS)
    assert rows_of(read("Date,i,j\n" + rows)) == times
    assert rows_of(read(rows, date_format="excel")) == times
    assert rows_of(read("date,time,i,j\n45303,09:00,1,2\n45303,09:20,2,3\n")) == times[:2]
    assert not read("date,i,j\n" + rows, time_unit="d").dated
    assert not read("date,i,j\n2019,a,b\n2020,a,c\n").dated


def test_zones_are_respected():
    contacts = read("2024-03-31T01:30+01:00,a,b\n2024-03-31T03:30+02:00,a,c\n")
    assert np.diff(contacts.times) == [3600]


def test_a_header_above_names_and_dates_is_no_contact():
    contacts = read("who,whom,when\nNA,007,2024-01-01\n7,=1+1,2024-01-02\n")
    assert contacts.labels.tolist() == ["007", "7", "=1+1", "NA"]


def test_day_and_month_in_doubt_need_the_option():
    text = "01/02/2024,a,b\n01/03/2024,b,c\n"
    with pytest.raises(ns.InputError, match=r"'01/02/2024' may .* `date_format=.dmy"):
        read(text)
    days = {order: np.ptp(read(text, date_format=order).times) / 86_400 for order in ("dmy", "mdy")}
    assert days == {"dmy": 29, "mdy": 1}


def test_one_file_settles_the_order_of_dates_and_columns_for_the_others():
    dated = [write("12/01/2024,a,b\n", "a.csv"), write("13/01/2024,a,b\n", "b.csv")]
    assert np.ptp(ns.read_contacts(dated).times) == 86_400
    plain = [write("7 8 99999\n", "c.txt"), write(lines("{i} {j} {t}"), "d.txt")]
    assert rows_of(ns.read_contacts(plain)) == [*ROWS, (99_999, 7, 8)]


def test_a_folder_of_packed_files_shares_its_nodes():
    Path("days").mkdir()
    Path("days/1.txt.gz").write_bytes(gzip.compress(lines("{t} {i} {j}").encode()))
    write("t,i,j\n5,1,guest\n", "days/2.csv")
    assert ns.read_contacts("days").labels.tolist() == ["1", "2", "3", "4", "guest"]


@given(
    st.integers(0, 10**6), st.integers(3, 80), st.sampled_from([5, 30, 100, 10**4]), st.booleans()
)
def test_the_time_column_is_found_or_asked_for(seed, nodes, span, time_first):
    rng = np.random.default_rng(seed)
    rows = [
        (int(rng.integers(span)), *rng.choice(nodes, 2, replace=False).tolist()) for _ in range(150)
    ]
    text = lines("{t} {i} {j}" if time_first else "{i} {j} {t}", rows)
    try:
        contacts = read(text)
    except ns.InputError as error:
        assert span < 10**4 and "give `time=`" in str(error)  # noqa: PT017, PT018
        contacts = read(text, time=1 if time_first else 3)
    assert sorted(rows_of(contacts)) == sorted(rows)


def test_columns_can_be_given():
    text = "p,q,r,s\n" + lines("{j},5,{t},{i}")
    assert rows_of(read(text, time="R", source="s", target=1)) == ROWS


def test_tables_in_memory_are_read_as_files_are():
    frame = pd.DataFrame(ROWS, columns=["time", "source", "target"])
    lengths = frame.assign(time=pd.to_timedelta(frame["time"], unit="s"))
    for table in (ROWS, np.array(ROWS), frame, lengths):
        assert rows_of(ns.read_contacts(table)) == ROWS
    dated = ns.read_contacts(frame.assign(time=START + lengths["time"]))
    assert (dated.times - START.timestamp()).tolist() == frame["time"].tolist()
    assert ns.read_contacts([("#a", "b, c", 1), ("%d", "#a", 2)]).labels.tolist() == [
        "#a",
        "%d",
        "b, c",
    ]


def test_the_unit_comes_from_the_option_or_else_the_heading():
    text = "day,i,j\n" + lines("{t},{i},{j}")
    assert (read(text).unit, read(text, time_unit="ms").unit) == (86_400, 0.001)
    assert read("time (s),i,j\n1,2,3\n").unit == 1
    assert read("t,i,j\n1,2,3\n").unit is None


def test_dates_of_digits_alone_are_read_on_request():
    assert np.ptp(read("20240131 a b\n20240201 a c\n", date_format="%Y%m%d").times) == 86_400


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "empty"),
        ("t,i,j\n", {}, "a header and no rows"),
        ("a,b,c\nb,c,a\n", {}, "no column holds times"),
        ("i,j,t,weight\n1,2,1 200,5\n", {}, "column 3: '1 200' is not a number"),
        ("i,j\n1,2\n", {}, "no column holds times"),
        ("1 2\n2 3\n", {}, "a time and two nodes"),
        ("1 2 3\n2 3 1\n3 1 2\n", {}, "column 1 or 3: give `time=`"),
        ("a b 1 5\nb c 2 6\n", {}, "column 3 or 4: give `time=`"),
        ("t,i,j\n1,a,b\nsoon,a,c\n3,a,d\n", {}, "line 3, column 1: 'soon' is not a number"),
        ("t,i,j\n1,a,b\n#REF!,a,c\n3,a,d\n", {}, "line 3, column 1: '#REF!' is not a number"),
        ("t,i,j\n1,a,b\n2,a,\n", {}, "line 3, column 3: the empty cell names no node"),
        ("2024-01-01,a,b\n2024-02-30,a,c\n", {}, "line 2, column 1: '2024-02-30' is not a valid"),
        ("2024-01-01,a,b\n2024-13-01,a,c\n", {}, "line 2, column 1: '2024-13-01' is not a valid"),
        ("2024-01-01,a,b\nnow,a,c\n2024-01-02,a,c\n", {}, "'now' is not a valid date"),
        ("2024-01-01T09:00Z,a,b\n2024-01-01T10:00,a,c\n", {}, "time zone"),
        ("13/01/2024,a,b\n01/14/2024,a,c\n", {}, "write all dates alike"),
        ("13/01/2024,a,b\n", {"date_format": "mdy"}, "not a valid date as mdy"),
        ("20240131 a b\n20240201 a c\n", {}, "`date_format=.%Y%m%d.` or `time_unit=.s"),
        ("09:00:20,a,b\n09:00:40,a,c\n", {}, "no date"),
        ("2024-01-01,a,b\n", {"time_unit": "s"}, "does not apply"),
        ("1,a,b\n", {"time_unit": "fortnight"}, "unknown unit"),
        ("1,a,b\n", {"date_format": "%Q"}, "cannot be read as %Q"),
        ("1,a,b\n", {"source": 2}, "both `source=` and `target=`"),
        ("1,a,b\n", {"time": 1, "source": 2, "target": 2}, "must differ"),
        ("ward,t,who,whom\nA,1,x,y\nB,2,y,z\n", {}, "give `source=` and `target=`"),
    ],
)
def test_bad_or_doubtful_files_name_the_cause(text, options, cause):
    with pytest.raises(ns.InputError, match=cause):
        read(text, **options)


@pytest.mark.parametrize(
    ("name", "contacts", "nodes"),
    [
        ("detailed_list_of_contacts_Hospital.dat", 32_424, 75),
        ("sg_infectious_contact_list.tgz", 415_912, 10_972),
        ("CollegeMsg.txt.gz", 59_835, 1899),
        ("reddit-title-test.tsv", 9, 16),
    ],
)
def test_published_data_has_its_published_size(shared, name, contacts, nodes):
    found = ns.read_contacts(shared / "data/temporal" / name)
    assert (len(found), len(found.labels)) == (contacts, nodes)
