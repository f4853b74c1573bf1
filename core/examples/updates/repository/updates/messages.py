"""What the user is told."""

from updates.check import update_for


def greeting(installed, releases):
    update = update_for(installed, releases)
    return f"Version {update} is out." if update else "There is nothing new."
