"""A study that is described by a file, for use without Python."""

from lamcts.project.settings import Project, journal_of, load_project

__all__ = ["Project", "journal_of", "load_project"]
