import pytest

from engine.errors import InputError
from engine.sql.decode import MAX_FILE_BYTES, decode, read_files, unread_files

SCRIPT = "-- 账户表，记录客户的余额\nCREATE TABLE 账户 (余额 DECIMAL(12,2) COMMENT '可用余额');\n"


def write(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("SELECT 1;")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_way_of_saving_gives_the_same_text(encoding, line_end):
    assert decode("a.sql", SCRIPT.replace("\n", line_end).encode(encoding)).text == SCRIPT


def test_a_named_encoding_is_used():
    file = decode("a.sql", "-- café \n".encode("cp1252"), "cp1252")
    assert (file.text, file.encoding) == ("-- café \n", "cp1252")


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        ("-- café \n".encode("cp1252"), None, "a.sql: .*--encoding"),
        (b"SELECT 1;\n\xff", "utf-8", "a.sql:2: this is not utf-8"),
        (b"SELECT 1;", "klingon", "no such text encoding"),
        (b"PGDMP\x01\x0e\x00\x04\x08", None, "binary"),
        ("SELECT 1;".encode("utf-16-le"), None, "utf_16_le"),
    ],
)
def test_what_is_not_text_is_refused(data, encoding, message):
    with pytest.raises(InputError, match=message):
        decode("a.sql", data, encoding)


def test_a_folder_gives_its_scripts_in_natural_order(tmp_path):
    write(tmp_path, "V10__c.sql", "V2__b.SQL", "过程/转账.prc")
    write(tmp_path, ".git/x.sql", "._a.sql", "a.sql~", "a.sql.bak", "README.md", "cases.json")
    assert [file.name for file in read_files([tmp_path])] == ["V2__b.SQL", "V10__c.sql", "过程/转账.prc"]


def test_names_are_relative_and_unique_and_a_file_is_read_once(tmp_path):
    write(tmp_path, "one/a.sql", "two/a.sql", "two/b.txt")
    files = read_files([tmp_path / "one", tmp_path / "two/a.sql", tmp_path / "two/b.txt", tmp_path / "one/a.sql"])
    assert [file.name for file in files] == ["one/a.sql", "two/a.sql", "b.txt"]


def test_a_missing_path_an_empty_folder_and_a_huge_file_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.sql: No such file"):
        read_files([tmp_path / "nowhere.sql"])
    with pytest.raises(InputError, match="holds no script"):
        read_files([tmp_path])
    with (tmp_path / "huge.sql").open("wb") as huge:
        huge.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match=r"huge\.sql: larger than the limit of 200 MiB"):
        read_files([tmp_path])


def test_a_linked_folder_is_read_once_even_if_it_leads_back(tmp_path):
    write(tmp_path, "module/a.sql", "common/b.sql")
    (tmp_path / "module/linked").symlink_to("../common")
    (tmp_path / "common/back").symlink_to("../module")
    assert [file.name for file in read_files([tmp_path / "module"])] == ["a.sql", "linked/b.sql"]


def test_files_that_a_folder_does_not_give_are_named(tmp_path):
    write(tmp_path, "a.sql", "旧/存储过程.txt", "dump", "given.txt", "loose.txt", "README.md", "a.sql.bak", ".hidden")
    assert unread_files([tmp_path, tmp_path / "given.txt"], [tmp_path / "loose.txt"]) == ["dump", "旧/存储过程.txt"]
