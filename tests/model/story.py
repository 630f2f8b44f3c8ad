"""A shop's owner and its reviewers, who do random things through the page, files and the shop."""

import csv
import re
from collections import Counter
from contextlib import closing, contextmanager, nullcontext
from copy import copy
from html import unescape
from itertools import chain
from itertools import product as combinations
from random import Random
from string import ascii_lowercase
from unittest.mock import patch

from domain.field.states import UNTRANSLATED, sentence_id
from domain.field.wordings import Change, Via
from domain.people.launch import EVERYTHING
from tests.conftest import Clock
from tests.model.model import Model, must
from tests.shop_world import ShopWorld, SqlOwner
from tests.simulated.deepl import SimulatedDeepL
from tests.trueup.web.conftest import Form
from trueup.app import glossary
from trueup.app.files.exporting import export_catalog
from trueup.app.files.importing import import_file
from trueup.app.files.reading import read_file
from trueup.app.progress import unwatched
from trueup.app.review import changes, selection
from trueup.app.shop import watch
from trueup.app.status import status
from trueup.app.sweep.retranslating import Retranslation
from trueup.ledger.translation import editing
from trueup.web import create_app

RIGHT, KEPT, PUBLISHED = "fresh is right", "words are kept", "the shop follows"
COUNTED, ONE_WAY = "counts are true", "the way makes no difference"
PRODUCTS, REGION = (1, 2, 3), "de-AT"
THINGS = {
    "wool": "The wool stays {} for {} years.",
    "linen": "Our linen gets {} after {} washes.",
    "oak": "Each oak leg looks {} at {} paces.",
    "cork": "A cork base feels {} under {} cups.",
    "steel": "This steel rim is {} through {} winters.",
    "clay": "Fired clay seems {} beyond {} summers.",
}
LOOKS = ("soft", "quite dark")


def sentences_of(text):
    return re.findall(r"\S[^.]*\.", re.sub("</?p>", "", text or ""))


def thing_in(source):
    return next(thing for thing in THINGS if thing in source)


def numbers(text):
    return re.findall(r"\d+", text)


def has_figures_of(earlier, sources):
    """Whether that sentence is still there with its numbers, if in other words."""
    today = " ".join(it for it in sources for thing in THINGS if thing in it and thing in earlier)
    return bool(today) and set(numbers(earlier)) <= set(numbers(today))


@contextmanager
def story(seed, folder):
    """With an odd seed, every change reaches other fields in steps, as in a large catalog.

    Two seeds in every four add a region, which inherits from German at times.
    """
    with SimulatedDeepL() as deepl, patch.object(editing, "ON_THE_SPOT", 250 * (1 - seed % 2)):
        owner = SqlOwner(f"sqlite:///{folder}/shop.db", folder)
        world = ShopWorld(owner, folder, Clock(), deepl)
        second = SqlOwner(f"sqlite:///{folder}/eu.db", folder)
        named = {f"EU_{name}": value for name, value in second.variables.items()}
        world.start(**deepl.variables, **owner.variables, **named, TRUEUP_SHOPS="eu")
        with closing(world.database):
            yield Story(world, second, Random(seed), ["de", REGION][: 1 + seed // 2 % 2])
        owner.engine.dispose()
        second.engine.dispose()


class Story:
    def __init__(self, world, second, random, languages):
        self.second, self.languages, self.region = second, languages, Model()
        second.add(1, "Lamp")
        self.world, self.owner, self.random, self.model = world, world.owner, random, Model()
        watching = world.services.watching
        self.page = create_app(world.services, "127.0.0.1").test_client()
        world.services.watching = watching  # so that marking ends before the next check
        self.words = map("".join, combinations(ascii_lowercase, "aeiou", ascii_lowercase))
        self.sources, self.wholes, self.earlier, self.files, self.changes = {}, {}, [], [], []
        self.typed, self.doubted, self.has_term, self.log = set(), set(), False, []
        world.set(languages=languages, content=["product"])
        self.change_inheritance()
        for number in (*PRODUCTS, 7, 8, 9):  # with others, one deletion is no mass absence
            self.owner.add(number, "Lamp")
        for number in PRODUCTS:
            self.describe(number, [self.sentence(it) for it in random.sample(list(THINGS)[:4], 3)])
        world.settle()
        watch.watch(world.services, "eu")

    def run(self, steps, actions=None):
        actions = actions or ACTIONS + REGIONAL * (REGION in self.languages)
        for step in range(steps):
            action = self.random.choice(actions)
            self.log.append(action.__name__)
            action(self)
            if step % 7 == 6:
                self.mirror(is_down=step % 2)
            self.check()
        self.settle()
        self.check()
        self.check_history()
        self.check_second()

    # The second shop, whose one product follows the first of `main`

    def mirror(self, is_down):
        """It takes the source and syncs, or fails to, since its table is gone."""
        self.second.describe(1, f"<p>{' '.join(self.sources[1])}</p>")
        with self.second.vanished() if is_down else nullcontext():
            watch.watch(self.world.services, "eu")

    def check_second(self):
        self.second.describe(1, f"<p>{' '.join(self.sources[1])}</p>")
        for _ in range(3):
            self.world.settle()
            watch.watch(self.world.services, "eu")
        entry = self.world.entry("eu›1", field="description")
        if entry and entry.state == "fresh":
            live = self.second.shown(1, field="description")
            must(live == entry.translation, PUBLISHED, live, entry)
            shared = (self.model.wording(None, source) for source in self.sources[1])
            must(all(words in live for words in shared if words), KEPT, entry)
        must(not entry or entry.state in ("fresh", "review"), PUBLISHED, entry)

    # The source

    def sentence(self, thing, look=LOOKS[0], number=5):
        return THINGS[thing].format(look, number)

    def describe(self, number, sources):
        if self.sources.get(number):
            self.earlier.append((number, self.sources[number]))
        self.sources[number] = sources
        self.owner.describe(number, f"<p>{' '.join(sources)}</p>" if sources else "")
        self.world.watch()

    def pick(self):
        number = self.random.choice([it for it in PRODUCTS if self.sources[it]])
        at = self.random.randrange(len(self.sources[number]))
        return number, at, self.sources[number][at]

    def reword(self, products=None):
        """A person's sentence waits where its source changes, unless the new one is settled."""
        number, _, old = self.pick()
        new = self.sentence(thing_in(old), self.random.choice(LOOKS), self.random.choice((2, 5)))
        for each in products or [number]:
            if old in self.sources[each] and old != new:
                words = self.model.wording(each, old)
                words = words if words and words in (self.entry(each).translation or "") else None
                self.describe(each, [new if it == old else it for it in self.sources[each]])
                entry = self.entry(each)
                is_new = not any(said.source == new for said in self.model.said)
                if words and is_new and not self.is_whole(each) and words not in self.doubted:
                    shown = self.rows(each)[self.sources[each].index(new)]
                    must(entry.state == "review" and shown["text"] == words, KEPT, words, entry)

    def reword_everywhere(self):
        self.reword(PRODUCTS)

    def rearrange(self):
        number, at, _ = self.pick()
        sources = list(self.sources[number])
        unused = [thing for thing in THINGS if thing not in " ".join(sources)]
        match self.random.choice(["add", "add", "drop", "move", "join"]):
            case "add" if unused:
                sources.insert(at, self.sentence(self.random.choice(unused)))
            case "drop" if sources[1:]:
                del sources[at]
            case "move":
                self.random.shuffle(sources)
            case "join" if at:
                first, second = sources[at - 1 : at + 1]
                sources[at - 1 : at + 1] = [f"{first[:-1]}, and {second.lower()}"]
        self.describe(number, sources)

    def put_back(self):
        if self.earlier:
            self.describe(*self.random.choice(self.earlier[-4:]))

    def leave_and_return(self):
        number, _, _ = self.pick()
        sources = self.sources[number]
        self.describe(number, [])
        if deleted := self.random.random() < 0.5:
            self.owner.delete(number)
            self.world.tick(automatic=False)
        self.random.choice([self.change_glossary, self.correct, self.undo])()
        if deleted:
            self.owner.add(number, "Lamp")
        self.describe(number, sources)

    # People

    def words_for(self, source):
        text = f"Von Hand {next(self.words)} für {' und '.join(numbers(source))} Jahre."
        self.typed.add(text)
        return text

    def correct(self, way=None):
        """The model is told the same, whichever way the correction takes."""
        number, at, source = self.pick()
        way = way or self.random.choice([self.on_page, self.on_page, self.in_sheet, self.in_xliff])
        text = self.words_for(source)
        self.log.append(f"  {way.__name__} {number} {source} {text}")
        if taken := way(number, at, source, text):
            self.note_change(taken[0], source, text, taken[1])
            shown = self.entry(number)
            keeps_its_own = self.model.wording(number, source) != text or self.is_whole(number)
            if way != self.in_xliff or (shown.state == "fresh" and not keeps_its_own):
                must(text in shown.translation, ONE_WAY, way.__name__, shown)
        else:
            self.typed.remove(text)

    def correct_in_xliff(self):
        self.correct(self.in_xliff)

    def on_page(self, number, at, source, text):
        everywhere = self.random.random() < 0.6
        row = self.rows(number)[at]
        if row["whole"]:
            return None
        outcome = self.press(row, "save" if everywhere else "save_here", text)["outcome"]
        if everywhere:
            second = self.world.entry("eu›1", field="description")
            entries = [*map(self.entry, self.stocked()), *filter(None, [second])]
            holders = sum(text in (it.translation or "") for it in entries)
            if all(it.state == "fresh" for it in entries):
                must((numbers(outcome) or ["1"]) == [str(holders)], COUNTED, outcome, holders)
        return number, everywhere

    def in_sheet(self, number, at, source, text):
        entry = self.entry(number)
        if entry.state != "fresh" or len(sentences_of(entry.translation)) != len(
            self.sources[number]
        ):
            return None
        path = self.export("csv")
        rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
        for row in rows:
            if row[1:3] == [str(number), "description"]:
                row[5] = row[5].replace(sentences_of(row[5])[at], text)
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return self.take(path) and (number, True)

    def in_xliff(self, number, at, source, text):
        path = self.export("xlf")
        unit = rf"(<source>{re.escape(source)}</source>)<target[^>]*>(.*?)</target>"
        exported = re.search(unit, path.read_text())
        path.write_text(re.sub(unit, rf"\1<target>{text}</target>", path.read_text()))
        # The file shows the first product's text. If that was its own, they have revised it.
        with self.world.database.read() as connection:
            key = connection.exec_driver_sql(FIRST_HOLDER, (source,)).scalar()
        first = int(key) if key.isdigit() else None  # or it is the second shop's
        revised = exported and exported[2] in self.model.own_texts(first, source)
        return self.take(path) and (first if revised and not self.is_whole(first) else None, True)

    def import_an_old_file(self):
        """A file that comes again, or an old memory, replaces nobody's newer words."""
        _, _, source = self.pick()
        if self.files and not self.model.undone:
            must(not self.take(self.random.choice(self.files)), KEPT, "an old file was taken")
        elif self.model.wording(0, source):
            path = self.world.home / "old.tmx"
            texts = {"en": source, "de": "Ganz alt."}.items()
            both = "".join(f'<tuv xml:lang="{code}"><seg>{it}</seg></tuv>' for code, it in texts)
            unit = f'<tu changedate="20150101T000000Z">{both}</tu>'
            path.write_text(f'<tmx version="1.4"><header srclang="en"/><body>{unit}</body></tmx>')
            must(not self.take(path), KEPT, "an old memory was taken")

    def edit_in_the_shop(self):
        number, _, _ = self.pick()
        if not (live := self.owner.shown(number, field="description")):
            return
        at = self.random.randrange(len(sentences_of(live)))
        entry, old = self.entry(number), sentences_of(live)[at]
        is_settled = not self.world.status()["unpublished"] and not self.is_whole(number)
        is_settled = is_settled and len(sentences_of(live)) == len(self.sources[number])
        text = self.words_for(old)
        self.log.append(f"  {number} {old} -> {text}")
        change = "UPDATE product_translations SET value = :text WHERE value = :live"
        values = {"text": live.replace(old, text), "live": live, "id": number}
        self.owner.sql(f"{change} AND product_id = :id AND locale = 'de'", **values)
        self.world.tick(automatic=False)
        if (entry.state, entry.translation) == ("fresh", live) and is_settled:
            self.note_change(number, self.sources[number][at], text, False)
            must(text in self.entry(number).translation, ONE_WAY, "shop", self.entry(number))
        else:  # it counts for the sentence that it replaced there, and for no other
            self.model.made_for[text] |= self.model.made_for[old] | {self.source_of(old)}
            for joined in [it for it in self.model.made_for if it and old in it]:
                self.model.made_for[joined.replace(old, text)] |= self.model.made_for[joined]
            self.doubted.add(text)
            self.follow(number)

    def import_a_shops_text(self):
        """A catalog's column replaces a title, in a change whose undoing brings that back."""
        services, path = self.world.services, self.world.home / "catalog.csv"
        key, theirs = f"file-{next(self.words)}", "Eine Bank von Hand"
        for text in ("", theirs):
            path.write_text(f"id,title,title_de\n{key},Garden bench,{text}\n")
            change = import_file(services, read_file(services, path)).change
            if not text:
                self.world.sweep()
                before = self.world.entry(key)
        must(self.world.entry(key).translation == theirs, KEPT, self.world.entry(key))
        must(bool(change) == bool(before.translation), ONE_WAY, "a catalog", before)
        if change:
            self.changes += [change, changes.undo(services, change).id]
            self.model.undone.update(self.changes[-2:])
            must(self.world.entry(key) == before, ONE_WAY, before, self.world.entry(key))

    def settle_a_sentence(self):
        number, at, source = self.pick()
        row, everywhere = self.rows(number)[at], self.random.random() < 0.5
        if row["text"] and not row["whole"]:
            text = self.random.choice([row["text"], None])
            action = ("save" if text else "back") + "_here" * (not everywhere)
            if self.press(row, action, text or "").get("change"):
                self.note_change(number, source, text, everywhere)

    def approve(self):
        number, _, _ = self.pick()
        shown, address = self.rows(number), f"/review/de/{self.item(number).id}"
        self.page.post(address, data=Form(self.page.get(address).text).data)
        if self.follow(number):
            for source, row in zip(self.sources[number], shown, strict=False):
                self.model.made_for[row["text"]].add(source)
            if self.is_whole(number):
                self.model.approved.add(number)

    def undo(self):
        if undoable := [it for it in self.changes[-6:] if it and it not in self.model.undone]:
            change = self.random.choice(undoable)
            self.page.post("/review/changes?language=de", data={"change": change})
            self.model.undone.add(change)
            self.changes.append(self.last_change())
            self.model.undone.add(self.changes[-1])  # which the model does not draw

    # The region

    def change_inheritance(self):
        if REGION in self.languages:
            self.world.set(inherit={} if self.world.settings.inherit else {REGION: "de"})
            self.world.tick(automatic=False)

    def correct_in_the_region(self):
        number, at, source = self.pick()
        if not (row := self.rows(number, REGION)[at])["whole"]:
            everywhere, text = self.random.random() < 0.5, self.words_for(source)
            self.log.append(f"  {number} {source} {text} {everywhere}")
            self.press(row, "save" if everywhere else "save_here", text, REGION)
            self.changes.append(self.last_change())
            self.region.say(self.changes[-1], number, source, text, everywhere)
            self.model.made_for[text].add(source)

    def model_of(self, language):
        """What was said in a region comes after what it inherits, which is no shop's rival text."""
        if language != REGION:
            return self.model
        model = copy(self.model)
        with self.world.database.read() as connection:
            disputed = set(map(tuple, connection.exec_driver_sql(DISPUTED)))
        parents = [it for it in self.model.said if (it.change, it.text) not in disputed]
        model.said = parents * bool(self.world.settings.inherit) + self.region.said
        return model

    # The service

    def change_glossary(self):
        term = [glossary.typed_term("oak", "de", "Eiche")]
        glossary.save(self.world.services, *(([], term) if self.has_term else (term, [])))
        self.has_term = not self.has_term

    def change_settings(self):
        choices = {"review": ["auto", "auto", "always"], "publish": [True, True, False]}
        self.world.set(**{key: self.random.choice(values) for key, values in choices.items()})

    def translate(self):
        self.world.sweep()

    def translate_again(self):
        world = self.world
        selection.translate_again(world.services, world.settings, [self.item(self.pick()[0]).id])

    def retranslate(self):
        work = Retranslation(self.world.services, self.world.settings, EVERYTHING)
        if work.start(change := Change(Via.RETRANSLATE)):
            self.changes.append(change.id)

    def settle(self):
        self.world.set(publish=True)
        self.world.settle()
        entries = {number: self.entry(number) for number in self.stocked()}
        for number in entries if REGION in self.languages else ():
            entry, live = (
                self.entry(number, REGION),
                self.owner.shown(number, REGION, "description"),
            )
            must(
                entry.state == "review" or (entry.state, entry.translation) == ("fresh", live),
                PUBLISHED,
                live,
                entry,
            )
        is_told = "outdated_live" in [it.code for it in status(self.world.services).attention]
        for number, entry in entries.items():
            live = self.owner.shown(number, field="description") or ""
            must(entry.state in ("fresh", "review"), PUBLISHED, entry)
            must(entry.state != "fresh" or live == entry.translation, PUBLISHED, live, entry)
            # A person may keep any figure. The longest text goes first, as it may hold others.
            for text, seen in sorted(self.model.made_for.items(), key=lambda it: -len(it[0] or "")):
                if text and any(has_figures_of(it, self.sources[number]) for it in seen):
                    live = live.replace(text, "")
            is_outdated = set(numbers(live)) - set(numbers(entry.source))
            must(is_told or not is_outdated, PUBLISHED, "outdated in silence", live, entry)

    def read_everything(self):
        before = self.world.items(), self.world.status()
        for extension in ("csv", "xlf", "tmx"):
            self.export(extension)
        for address in ("/review/sentences?language=de", "/review/changes?language=de", "/catalog"):
            assert self.page.get(address).status_code == 200
        must((self.world.items(), self.world.status()) == before, COUNTED, "reading changed it")

    # The invariants

    def check(self):
        items, counted = self.world.items(), self.world.status()["languages"]
        self.wholes = {
            (int(it.key), code): it.translations.get((code, "description"), UNTRANSLATED).whole
            for it in items
            for code in self.languages
            if it.key.isdecimal()
        }
        for language in self.languages:
            entries = [entry for item in items for entry in item.entries(language)]
            counts, recount = counted[language], Counter(e.state for e in entries)
            must(all(counts[it] == recount[it] for it in recount), COUNTED, counts, recount)
            for entry in entries:
                if entry.field == "description" and entry.key.isdecimal():
                    self.check_field(int(entry.key), entry)

    def check_field(self, number, entry):
        sources, rest = self.sources[number], re.sub("</?p>", "", entry.translation or "")
        model, is_whole = self.model_of(entry.language), self.is_whole(number, entry.language)
        must(sentences_of(entry.source) == sources, RIGHT, "not read", entry)
        wordings = [None if is_whole else model.wording(number, it) for it in sources]
        if entry.state == "stale":
            must(all(words in rest for words in wordings if words), KEPT, wordings, entry)
        if entry.state != "fresh" or (is_whole and number in model.approved):
            return
        for source, words in zip(sources, wordings, strict=True):
            machines = "DE: " + (source.replace("oak", "Eiche") if self.has_term else source)
            right = [machines, *model.texts_for(source)]
            if words or is_whole:  # a person may keep the machine's older wording
                right += ["DE: " + source, "DE: " + source.replace("oak", "Eiche")]
            found = [text for text in right if rest.startswith(text)]
            must(found, RIGHT, source, entry)
            must(is_whole or (words or machines) in found, KEPT, source, words, entry)
            rest = rest.removeprefix(
                max(found, key=len) if is_whole else words or machines
            ).lstrip()
        must(not rest, RIGHT, "left over", entry)

    def check_history(self):
        with self.world.database.read() as connection:
            kept = " ".join(connection.exec_driver_sql(HISTORY).scalars())
        must(all(text in kept for text in self.typed), KEPT, "not in the history")

    # What a user sees

    def stocked(self):
        return [number for number in PRODUCTS if self.sources[number]]

    def item(self, number):
        return next(item for item in self.world.items() if item.key == str(number))

    def entry(self, number, language="de"):
        return self.world.entry(str(number), language, "description")

    def is_whole(self, number, language="de"):
        return bool(self.wholes.get((number, language)))

    def source_of(self, machines):
        return machines.removeprefix("DE: ").replace("Eiche", "oak")

    def rows(self, number, language="de"):
        page = self.page.get(f"/review/{language}/{self.item(number).id}").text
        texts = re.findall(r'role="textbox"[^>]*>(?:<span[^>]*>)?([^<]*)', page)
        found = zip(Form(page).sentences, texts, strict=True)
        is_whole = 'class="unpaired"' in page
        rows = [row | {"text": unescape(text), "whole": is_whole} for row, text in found][1:]
        return rows + rows[-1:] * len(self.sources[number]) * is_whole

    def press(self, row, action, text, language="de"):
        data = {"at": row["at"], "seen": row["seen"], "action": action, "text": text}
        response = self.page.post(f"/review/sentence?language={language}", data=data)
        assert response.status_code == 200, (data, response.text)
        return response.json

    def export(self, extension):
        path = self.world.home / f"{next(self.words)}.{extension}"
        export_catalog(self.world.services, path, None, ["de"], None, unwatched, force=True)
        return path

    def take(self, path):
        services = self.world.services
        preview = import_file(services, read_file(services, path), dry_run=True).edits
        taken = import_file(services, read_file(services, path)).edits
        must(preview == taken, COUNTED, "the preview", preview, taken)
        if taken:
            self.files.append(path)
        return taken

    def last_change(self):
        return next((it.id for it in changes.latest(self.world.services, None, 0, 1)), 0)

    def follow(self, number, only=None):
        """Tell the model of the sentences that a change settled, or carried out of a whole text."""
        if (change := self.last_change()) in (0, *self.changes):
            return False
        self.changes.append(change)
        known = (it for _, its in self.earlier for it in its), self.sources[number]
        sources = {sentence_id(source): source for source in chain(*known)}
        with self.world.database.read() as connection:
            for said, key, text, everywhere in connection.exec_driver_sql(SAID, (change,)):
                if key in sources and said == (only or said):
                    self.model.say(change, number, sources[key], text, everywhere)
        return True

    def note_change(self, number, source, text, everywhere):
        self.follow(number or PRODUCTS[0], only="kept")
        self.model.say(self.changes[-1], number, source, text, everywhere)
        self.model.made_for[text].add(source)


HISTORY = "SELECT text FROM wordings WHERE text IS NOT NULL"
FIRST_HOLDER = """
    SELECT key FROM resources JOIN sources ON id = resource_id WHERE instr(text, ?) ORDER BY id
"""
DISPUTED = "SELECT change, text FROM wordings WHERE hold = 'disputed'"
SAID = "SELECT said, key, text, everywhere FROM wordings WHERE change = ? ORDER BY id"
ACTIONS = [
    *(Story.reword, Story.reword_everywhere, Story.rearrange, Story.put_back),
    *(Story.leave_and_return, Story.correct, Story.correct, Story.correct, Story.undo),
    *(Story.import_an_old_file, Story.edit_in_the_shop, Story.settle_a_sentence, Story.approve),
    *(Story.change_glossary, Story.change_settings, Story.translate, Story.translate),
    *(Story.translate_again, Story.retranslate, Story.settle, Story.settle, Story.read_everything),
    Story.import_a_shops_text,
]
REGIONAL = [Story.change_inheritance, Story.correct_in_the_region, Story.correct_in_the_region]
