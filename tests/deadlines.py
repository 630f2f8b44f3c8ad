"""HTTP calls whose time runs out when the test says so, however slow the machine is."""

from threading import Timer

from trueup.providers import deadline


class Deadlines:
    def __init__(self, monkeypatch):
        self.running = running = []

        class HeldTimer(Timer):
            has_run_out = False

            def start(self):
                super().start()
                running.append(self)

            def run(self):
                self.finished.wait()
                if self.has_run_out:
                    self.function()

        monkeypatch.setattr(deadline, "Timer", HeldTimer)

    def run_out(self, limit):
        """End the time of each call under way that was given this long. Return how many."""
        under_way = [each for each in self.running if not each.finished.is_set()]
        chosen = [each for each in under_way if each.interval == limit.total_seconds()]
        for timer in chosen:
            timer.has_run_out = True
            timer.finished.set()
        return len(chosen)
