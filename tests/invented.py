"""Small invented articles of the kinds that the patterns know, with their numbers at hand for working out keys."""

from dataclasses import replace

from charted import bar_box, pie, wiki_chart

from helpers import article, section, table
from vqaforge.core.document import Lead


def columns(by_header, *more_rows, caption=""):
    """A table from its columns, each under its header."""
    return table(by_header, *zip(*by_header.values(), strict=True), *more_rows, caption=caption)


def under_owners(by_header, measure, total=None):
    """A table whose second and third columns hold one measure, each under the name of whose it is."""
    key, first, second = list(by_header)[:3]
    top = [f'<th rowspan="2">{key}</th>', first, second, *([f'<th rowspan="2">{total}</th>'] if total else [])]
    return table(top, [f"<th>{measure}</th>"] * 2, *zip(*by_header.values(), strict=True))


def about(title, label, *parts):
    """An article whose infobox has a row with this label, which tells what kind of thing its subject is."""
    return replace(article(*parts, title=title), lead=Lead(infobox_labels=(label,)))


def place(*parts):
    return about("Norland", "Capital", *parts)


DISTRICTS = {
    "District": ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb"],
    "Region": ["Coast", "Fells", "Lakes", "Coast", "Fells", "Coast", "Moors", "Fells"],
    "Population (2020)": [83_150, 47_320, 121_480, 80_260, 22_410, 98_730, 59_870, 71_940],
    "Population (2030)": [91_230, 42_170, 142_360, 77_410, 31_580, 120_940, 56_320, 88_650],
    "Area (km²)": [610, 482, 553, 391, 210, 380, 706, 868],
}
FAITHS = {
    "District": DISTRICTS["District"],
    "Catholic": [41_210, 12_340, 60_150, 45_720, 9_860, 38_470, 30_930, 21_580],
    "Protestant": [33_480, 25_910, 71_260, 20_370, 17_640, 66_120, 18_250, 52_790],
}
FAITHS["Total"] = [sum(both) for both in zip(FAITHS["Catholic"], FAITHS["Protestant"], strict=True)]
TOWNS = {
    "Town": ["Marlow", "Gullhaven", "Ivel", "Sedge", "Holm", "Brisk"],
    "District": ["Askerud", "Reed", "Tarn", "Kelp", "Velmo", "Ebb"],
    "Population": [58_370, 33_850, 27_430, 21_260, 15_810, 12_390],
}


def province():
    return place(section("Districts", columns(DISTRICTS, ["Total", "", 585_160, 650_660, 4200])))


def faiths():
    return place(section("Religion", under_owners(FAITHS, "Number", "Total")))


def towns():
    districts = {"District": DISTRICTS["District"], "Population": DISTRICTS["Population (2030)"]}
    return place(section("Districts", columns(districts)), section("Largest towns", columns(TOWNS)))


MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
HIGHS = [3.1, 4.4, 8.2, 12.9, 17.3, 21.6, 23.2, 24.7, 18.8, 13.4, 7.9, 4.1]
LOWS = [-2.3, -3.1, 1.6, 2.2, 9.4, 12.7, 14.9, 15.2, 11.6, 7.3, 3.5, -0.8]
RAIN = [81, 64, 97, 55, 72, 108, 76, 89, 93, 120, 101, 86]
CENSUS = {
    "Census": list(range(1940, 2031, 10)),
    "Population": [5_120, 6_040, 7_340, 12_870, 15_930, 14_480, 13_150, 12_020, 10_410, 8_630],
}
VITAL = {
    "Year": list(range(2022, 2031)),
    "Births": [412, 398, 441, 405, 362, 377, 341, 356, 322],
    "Deaths": [351, 372, 339, 386, 391, 358, 417, 383, 379],
}


def town():
    climate = table(
        ["Month", *MONTHS],
        ["<th>Average high °C (°F)</th>", *(f"{one} ({one * 1.8 + 32:.1f})" for one in HIGHS)],
        ["<th>Average low °C (°F)</th>", *(f"{one} ({one * 1.8 + 32:.1f})" for one in LOWS)],
        ["<th>Average rainfall mm (inches)</th>", *(f"{one} ({one / 25.4:.1f})" for one in RAIN)],
        caption="Climate data for Orlavik",
    )
    people = section("Demographics", columns(CENSUS, caption="Historical population"))
    return article(section("Climate", climate), people, section("Vital statistics", columns(VITAL)), title="Orlavik")


CLUBS = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb"]
LEAGUE = {
    "Pos": list(range(1, 9)),
    "Team": CLUBS,
    "Pld": [14] * 8,
    "W": [10, 8, 7, 6, 5, 4, 3, 2],
    "D": [2, 3, 2, 3, 2, 4, 3, 3],
    "L": [2, 3, 5, 5, 7, 6, 8, 9],
    "GF": [30, 22, 34, 19, 27, 16, 25, 21],
    "GA": [18, 15, 28, 23, 28, 25, 34, 23],
    "Pts": [32, 27, 23, 21, 17, 16, 12, 9],
}
GROUNDS = {
    "Team": CLUBS,
    "Stadium": [f"{name} Park" for name in ("Mill", "Quay", "Fell", "Moor", "Gull", "Sand", "Oak", "Pier")],
    "Capacity": [9_100, 4_200, 8_800, 14_200, 3_100, 12_000, 5_600, 7_700],
}
PEOPLE = [
    "Orla Venn", "Ida Marsh", "Tove Brandt", "Ansel Roe", "Mika Dunn", "Piet Halloran", "Sanna Lowe", "Bram Ketter",
    "Edda Frost", "Joss Wick", "Lena Pryce", "Caspar Nye", "Rhea Stoll", "Ulf Garrow",
]  # fmt: skip
SCORERS = {
    "Player": PEOPLE[:6],
    "Club": ["Orla", "Tarn", "Askerud", "Reed", "Velmo", "Kelp"],
    "Goals": [14, 12, 11, 9, 8, 10],
}


def league():
    return article(
        section("Stadiums", columns(GROUNDS)),
        section("League table", columns(LEAGUE)),
        section("Top scorers", columns(SCORERS)),
        title="2031 Harbour League",
    )


# The opponent, whether the game was at home, the team's score, the opponents' score and the attendance.
GAMES = [
    ("Velmo", True, 24, 17, 8_140),
    ("Askerud", False, 10, 38, 6_920),
    ("Dunmere", True, 13, 20, 5_370),
    ("Orla", False, 27, 14, 4_810),
    ("Kelp", True, 41, 6, 7_260),
    ("Reed", False, 16, 19, 9_930),
    ("Ebb", True, 9, 21, 9_050),
    ("Holm", False, 30, 22, 11_480),
    ("Brisk", True, 28, 10, 6_180),
    ("Sedge", False, 23, 21, 3_640),
]
STANDINGS = {
    "Pos": list(range(1, 12)),
    "Team": ["Holm", "Askerud", "Velmo", "Tarn Otters", "Reed", "Ebb", "Orla", "Dunmere", "Kelp", "Sedge", "Brisk"],
    "W": [9, 8, 7, 6, 6, 5, 4, 4, 3, 2, 1],
    "L": [1, 2, 3, 4, 4, 5, 6, 6, 7, 8, 9],
}


def game_log(games=GAMES, **more):
    return columns(
        {
            "Week": list(range(1, len(games) + 1)),
            "Opponent": [name if home else f"at {name}" for name, home, *_ in games],
            "Result": [f"{'W' if ours > theirs else 'L'} {ours}–{theirs}" for _, _, ours, theirs, _ in games],
            "Attendance": [game[4] for game in games],
            **more,
        }
    )


def season(log=None):
    return article(section("Schedule", log or game_log()), title="2031 Tarn Otters season")


def season_with_standings():
    log = {
        "Week": list(range(1, len(GAMES) + 1)),
        "Opponent": [game[0] for game in GAMES],
        "Result": ["W" if ours > theirs else "L" for _, _, ours, theirs, _ in GAMES],
        "Attendance": [game[4] + 7_000 * (game[0] == "Reed") for game in GAMES],
    }
    parts = section("Schedule", columns(log)), section("Standings", columns(STANDINGS))
    return article(*parts, title="2031 Tarn Otters season")


RACE = {
    "Pos": list(range(1, 15)),
    "Driver": PEOPLE,
    "Team": [CLUBS[at] for at in (0, 1, 2, 1, 3, 2, 0, 1, 3, 2, 1, 0, 3, 1)],
    "Laps": [52] * 9 + [51] * 5,
    "Grid": [4, 6, 1, 9, 7, 2, 10, 11, 13, 5, 3, 14, 8, 12],
    "Points": [25, 18, 15, 12, 10, 8, 6, 4, 2, 1, 0, 0, 0, 0],
}


def race():
    return article(section("Race classification", columns(RACE)), title="2031 Harbour Grand Prix")


HEATS = {
    "Rank": list(range(1, 9)),
    "Swimmer": [PEOPLE[at] for at in (2, 4, 0, 6, 1, 7, 3, 5)],
    "Time": ["52.31", "52.48", "52.77", "52.94", "53.12", "53.35", "53.61", "53.86"],
}
FINAL = {
    "Rank": list(range(1, 9)),
    "Swimmer": PEOPLE[:8],
    "Time": ["51.92", "52.19", "52.26", "52.43", "52.71", "53.02", "53.28", "53.57"],
}


def swim():
    rounds = section("Heats", columns(HEATS), level=3), section("Final", columns(FINAL), level=3)
    return article(section("Results", *rounds), title="Swimming at the 2031 Harbour Games – Open 100 metre freestyle")


def song_contest():
    entries = {"Draw": [3, 2, 4, 8, 1, 6, 7, 5], "Artist": PEOPLE[:8], "Points": [96, 81, 74, 60, 52, 37, 29, 18]}
    return article(section("Results", columns(entries | {"Place": range(1, 9)})), title="2031 Harbour Song Contest")


MEDALS = {
    "Nation": ["Norland", "Estria", "Velmark", "Askia", "Dunland", "Orlia", "Kelpia", "Reedland"],
    "Gold": [19, 11, 9, 7, 4, 2, 0, 0],
    "Silver": [12, 15, 3, 9, 10, 6, 8, 2],
    "Bronze": [10, 18, 4, 6, 13, 5, 9, 7],
}
MEDALS["Total"] = [sum(won) for won in zip(MEDALS["Gold"], MEDALS["Silver"], MEDALS["Bronze"], strict=True)]


def games():
    return article(section("Medal table", columns(MEDALS, ["Totals", 52, 65, 72, 189])), title="2031 Harbour Games")


STATES = {
    "State": CLUBS,
    "Orla Venn": [61_240, 33_870, 92_410, 48_150, 27_630, 70_980, 39_420, 55_760],
    "Tove Brandt": [48_910, 41_250, 84_730, 47_290, 36_180, 51_340, 52_870, 49_630],
}
STATES["Total"] = [sum(both) for both in zip(STATES["Orla Venn"], STATES["Tove Brandt"], strict=True)]


def election():
    results = under_owners(STATES, "Votes", "Total votes")
    return article(section("Results by state", results), title="2031 Norland presidential election")


PARTIES = ["Harbour Party", "Farm Party", "Reform Party", "Coast Party", "Civic Party"]
BALLOTS = {2026: [18_420, 15_730, 6_210, 4_870, 2_340], 2030: [19_150, 15_380, 9_940, 4_120, 2_760]}


def constituency():
    def ballot(year, candidates):
        votes = BALLOTS[year]
        shares = [f"{100 * one / sum(votes):.1f}%" for one in votes]
        results = {"Party": PARTIES, "Candidate": candidates, "Votes": votes, "%": shares}
        return columns(results, caption=f"General election {year}")

    return about(
        "Tarn Valley", "Electorate", section("Elections", ballot(2030, PEOPLE[5:10]), ballot(2026, PEOPLE[:5]))
    )


COUNCIL = {
    "Party": [PARTIES[at] for at in (0, 1, 0, 2, 1, 3)],
    "Candidate": PEOPLE[:6],
    "Votes": [4_120, 3_870, 2_950, 2_210, 1_640, 930],
}


def council():
    return article(section("Results", columns(COUNCIL)), title="2031 Orlavik council election")


TITLES = [
    "Low Tide", "The Ferry", "Salt", "Night Watch", "Driftwood", "Anchors", "Fog", "The Pilot Boat", "Undertow",
    "Gulls", "Breakwater", "Home Port",
]  # fmt: skip
VIEWERS = {1: [4.12, 3.87, 4.63, 3.55, 3.94, 4.28], 2: [5.21, 4.49, 4.86, 5.74, 4.35, 4.58]}


def show():
    def episodes(number):
        titles = [f'"{one}"' for one in TITLES[6 * number - 6 : 6 * number]]
        directors = [PEOPLE[at] for at in (0, 1, 2, 3, 2, 4)]
        listed = {"Title": titles, "Directed by": directors, "Viewers (millions)": VIEWERS[number]}
        return section(f"Season {number}", columns(listed), level=3)

    return article(section("Episodes", episodes(1), episodes(2)), title="List of Harbour Lights episodes")


TRACKS = {
    "No.": list(range(1, 9)),
    "Title": [f'"{one}"' for one in TITLES[:8]],
    "Producer": [PEOPLE[at] for at in (0, 1, 2, 0, 3, 1, 0, 4)],
    "Length": ["3:41", "4:12", "5:37", "2:58", "3:19", "4:46", "4:03", "3:27"],
}


def album():
    return article(section("Track listing", columns(TRACKS)), title="Slack Water (album)")


TRAFFIC = {
    "Year": list(range(2021, 2031)),
    "Passengers": [412_300, 455_810, 530_260, 618_940, 587_120, 549_370, 571_650, 498_230, 560_480, 603_710],
    "Cargo (tonnes)": [2_140, 2_610, 1_980, 2_350, 2_270, 2_820, 3_160, 2_490, 2_050, 2_730],
}


def airport():
    return article(section("Traffic", columns(TRAFFIC)), title="Gullhaven Airport")


ADMISSIONS = {
    "Applicants": [8_120, 9_340, 8_870, 10_450, 11_230, 10_980],
    "Admits": [3_120, 3_780, 3_180, 3_190, 3_790, 3_760],
}


def university():
    years = table(["", *range(2025, 2031)], *([header, *numbers] for header, numbers in ADMISSIONS.items()))
    return article(section("Admissions", years), title="Norland University")


PRESIDENTS = {
    "Year": list(range(2002, 2031, 4)),
    "Harbour": [5_120, 5_870, 6_340, 5_410, 5_960, 6_720, 6_150, 7_030],
    "Farm": [4_260, 4_390, 5_780, 6_230, 5_140, 7_180, 7_640, 6_410],
}


def county():
    votes = under_owners(PRESIDENTS, "Votes")
    return about("Tarn County", "Population", section("Presidential elections", votes))


SQUAD = {
    "Player": PEOPLE[:12],
    "Position": ["GK", "DF", "DF", "DF", "DF", "MF", "MF", "MF", "MF", "FW", "FW", "FW"],
    "Goals": [0, 2, 1, 4, 0, 13, 3, 5, 2, 11, 9, 7],
}


def squad(**changed):
    return article(section("Squad statistics", columns(SQUAD | changed)), title="2031 Tarn Otters season")


BUILDINGS = {
    "Building": [f"{name} Tower" for name in ("Mill", "Quay", "Fell", "Moor", "Gull", "Sand", "Oak", "Pier")],
    "City": ["Marlow", "Ivel", "Marlow", "Holm", "Ivel", "Marlow", "Holm", "Ivel"],
    "Height (m)": [212, 198, 187, 171, 164, 152, 149, 133],
    "Floors": [46, 51, 37, 47, 34, 42, 35, 45],
}


def buildings():
    return article(section("Buildings", columns(BUILDINGS)), title="List of tallest buildings in Norland")


def charted_election():
    votes = bar_box(
        "Popular vote", ("Harbour Party", "44.1%"), ("Farm Party", "38.6%"), ("Reform Party", "17.3%"), header=("", "")
    )
    seats = bar_box(
        "Seats", ("Harbour Party", "57.5%"), ("Farm Party", "34.2%"), ("Reform Party", "8.3%"), header=("", "")
    )
    return article(section("Results", votes, seats), title="2030 Orlavik general election")


def charted_census(caption="Languages of Norland (2030)"):
    shares = pie(caption, "Tarnish (61.5%)", "Velmic (27.3%)", "Kelpish (11.2%)")
    years = {"Year": [2000, 2010, 2020, 2030], "Population": [402_118, 455_760, 471_305, 512_940]}
    return place(section("Population", columns(years)), section("Languages", shares))


def charted_trade():
    def chart(title, labels, series):
        lines = [{"type": "bar", "name": name, "data": values} for name, values in series.items()]
        return wiki_chart({"title": {"text": title}, "xAxis": {"type": "category", "data": labels}, "series": lines})

    trade = {"Exports": [310, 352, 498, 561, 470, 524], "Imports": [402, 431, 445, 389, 512, 587]}
    return place(
        section("Trade", chart("Trade", [str(year) for year in range(2025, 2031)], trade)),
        section(
            "Catch", chart("Catch", ["Cod", "Eel", "Hake", "Ling", "Sprat"], {"Weight (t)": [940, 215, 610, 388, 452]})
        ),
    )
