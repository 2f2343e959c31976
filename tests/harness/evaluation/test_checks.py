import zipfile

import numpy as np
import pytest

import concretext


def check(toy, rows, name="run_it.tsv", **options):
    return concretext.validate(toy.write(name, rows), task=toy.task, **options)


def messages(report):
    return "\n".join(map(str, report.faults))


def pick(rows, *columns):
    return [[row[column] for column in columns] for row in rows]


@pytest.mark.parametrize("columns", [(0, 5), (0, 1, 2, 3, 4, 5), (1, 2, 3, 4, 5), (5, 4)])
def test_shuffled_rows_are_matched_to_their_items(toy, columns):
    header, *rows = pick(toy.rows(), *columns)
    [checked] = check(toy, [header, *reversed(rows)]).files
    assert (checked.scores == toy.scores()).all()


@pytest.mark.parametrize(
    ("columns", "cause"), [((5,), "position"), ((1, 5), "do not tell all the items apart")]
)
def test_position_alone_is_never_enough(toy, columns, cause):
    assert cause in messages(check(toy, pick(toy.rows(), *columns)))


def test_identical_items_pair_up_in_order(toy):
    items = [["TARGET", "TEXT"], ["a", "x a"], ["b", "y b"], ["a", "x a"]]
    gold = toy.write("items_it.tsv", items)
    run = [["TARGET", "TEXT", "SCORE"], ["a", "x a", 1], ["a", "x a", 2], ["b", "y b", 3]]
    assert check(toy, run, gold=gold).files[0].scores.tolist() == [1, 3, 2]
    assert "duplicate" in messages(check(toy, [*run, ["a", "x a", 4]], gold=gold))


def test_all_faults_are_reported_at_once_with_their_lines(toy):
    rows = toy.rows()
    rows[2][5], rows[3][5], rows[4][5], rows[5][5] = "inf", 7.5, "", "1_0"
    rows[6][4], rows[7][0], rows[8], rows[9][3] = "Another sentence", 900, rows[1], -1
    faults = check(toy, rows).faults
    assert [(fault.line, fault.cause) for fault in faults] == [
        (None, "2 of the 60 items are missing: ID 7, 8."),
        (3, "SCORE 'inf' is not a number."),
        (4, "SCORE '7.5' is above 7."),
        (5, "SCORE is empty."),
        (6, "SCORE '1_0' is not a number."),
        (7, "ID '6' belongs to another sentence or target than the one beside it."),
        (8, "ID '900' is not an item of this split."),
        (9, "item 1 is a duplicate of line 2."),
        (10, "INDEX '-1' is below 0."),
    ]
    assert all(fault.remedy for fault in faults)


def test_many_faults_of_a_kind_are_one(toy):
    [fault] = check(toy, toy.rows(["?"] * 60)).faults
    assert "59 more rows have this fault (lines 3-61)" in fault.cause


@pytest.mark.parametrize("clip", [False, True])
@pytest.mark.parametrize(
    ("rescale", "cause"), [(lambda s: (s - 1) / 6, "0-1 scale"), (lambda s: s * 14, "another scale")]
)
def test_another_scale_is_refused_even_with_clip(toy, rescale, cause, clip):
    [fault] = check(toy, toy.rows(rescale(toy.scores())), clip=clip).faults
    assert cause in fault.cause


def test_clip_clamps_and_counts(toy):
    report = check(toy, toy.rows([0.5, 7.2, *toy.scores()[2:]]), clip=True)
    assert report.files[0].scores[:2].tolist() == [1, 7]
    assert "clipped 2 scores" in str(report.warnings[0])


def test_a_constant_run_is_valid_with_a_warning(toy):
    report = check(toy, toy.rows(np.ones(60)))
    assert report.valid
    assert "constant" in str(report.warnings[0])


def test_the_wrong_split_or_language_is_recognised(toy):
    [split] = check(toy, toy.rows(split="trial")).faults
    assert "--split trial" in split.remedy
    assert "trial split" in messages(check(toy, pick(toy.rows(split="trial"), 0, 5)))
    [language] = check(toy, toy.rows(language="en")).faults
    assert "_EN" in language.remedy


def test_where_the_language_comes_from(toy):
    def languages(*arguments, **options):
        report = check(toy, *arguments, **options)
        assert report.valid, messages(report)
        return [part.language for part in report.files]

    bare = pick(toy.rows(), 0, 5)
    assert languages(bare, "run.tsv", lang="EN") == ["en"]
    assert languages(bare, "en/run.tsv") == ["en"]
    assert languages(toy.rows(), "run.tsv") == ["it"]
    assert languages(toy.rows() + toy.rows(language="en"), "run.tsv") == ["en", "it"]
    both = [["ID", "SCORE", "LANG"], *([*row, code] for code in ("IT", "en") for row in bare[1:])]
    assert languages(both, "run.tsv") == ["en", "it"]
    assert "--lang" in messages(check(toy, bare, "run.tsv"))


def test_a_file_in_both_languages_keeps_its_malformed_rows(toy):
    rows = toy.rows() + toy.rows(language="en")
    rows[3].append("5")
    assert [fault.line for fault in check(toy, rows, "run.tsv").faults] == [4]


def test_an_archive_is_read_and_never_extracted(toy):
    content = toy.write("run_it.tsv", toy.rows()).read_bytes()
    with zipfile.ZipFile(toy.folder / "team.zip", "w") as archive:
        for name in ("../escape_it.tsv", "__MACOSX/._run_it.tsv", "README.txt"):
            archive.writestr(name, content)
    before = sorted(toy.folder.parent.rglob("escape*"))
    report = concretext.validate(toy.folder / "team.zip", task=toy.task)
    assert report.valid
    assert [row["n"] for row in report.to_dict()["results"]] == [60]
    assert sorted(toy.folder.parent.rglob("escape*")) == before == []


@pytest.mark.parametrize(
    ("name", "column", "lang", "cause"),
    [
        ("bert_EN_it500.tsv", None, None, "not stated"),
        ("IT-Lab.tsv", None, None, "not stated"),
        ("EN_gemma-it.tsv", None, None, "can be read as 'en' or 'it'"),
        ("it/run_EN.tsv", None, None, "can be read as 'en' or 'it'"),
        ("run.tsv", "en", "it", "column says 'en', but 'it' was asked for"),
        ("run_IT.tsv", "en", None, "name says 'it', but its LANG column says 'en'"),
        ("run_IT.tsv", None, "en", "name says 'it', but --lang says 'en'"),
        ("run.tsv", "Klingonish", None, "not a language of this task"),
    ],
)
def test_a_language_is_never_guessed(toy, name, column, lang, cause):
    rows = pick(toy.rows(), 0, 5)
    if column:
        rows = [[*row, column if number else "LANG"] for number, row in enumerate(rows)]
    assert cause in messages(check(toy, rows, name, lang=lang))


def test_an_option_settles_a_name_that_can_be_read_two_ways(toy):
    assert check(toy, pick(toy.rows(), 0, 5), "EN_gemma-it.tsv", lang="english").files[0].language == "en"


@pytest.mark.parametrize("team", ["IT-Lab.zip", "Lab-IT.zip", "IT.zip"])
def test_a_teams_name_is_no_language(toy, team):
    with zipfile.ZipFile(toy.folder / team, "w") as archive:
        archive.write(toy.run("run.tsv", toy.scores()), "run.tsv")
    assert "not stated" in messages(concretext.validate(toy.folder / team, task=toy.task))


def test_a_packed_run_states_its_language_whatever_its_name(toy):
    concretext.pack(toy.run("gemma-it-2.tsv", toy.scores()), toy.folder / "t.zip", task=toy.task, lang="en")
    assert [part.language for part in concretext.validate(toy.folder / "t.zip", task=toy.task).files] == [
        "en"
    ]


def test_a_practice_kit_needs_no_split_option(toy):
    settings = toy.task / "task.toml"
    practice = '[[phases]]\nname = "practice"\nsplit = "dev"'
    settings.write_text(settings.read_text().replace("splits.test", "splits.dev") + practice)
    assert check(toy, toy.rows()).valid


def test_a_run_with_no_header_may_start_with_an_unscored_item(faults):
    case = faults / "runs/unscored-first-row"
    assert concretext.score(case / "run.tsv", task=case).to_frame()["spearman"][0] == pytest.approx(0.8)


def test_lines_above_a_run_with_no_header_are_named(faults):
    case = faults / "runs/lines-above-run"
    assert "lines 1 to 3 stand above" in str(concretext.validate(case / "run.txt", task=case).faults[0])
