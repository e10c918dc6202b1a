"""What is amiss just now, in words for the top of every page."""

from experiences.services import indexing, vectors


def warnings() -> list[str]:
    found = []
    if problem := vectors.search_embedder().problem:
        found.append(f"Search matches by words alone for now. {problem}")
    if progress := indexing.progress():
        found.append(
            f"The index is being built: {progress[0]:,} of {progress[1]:,}. Search may miss some until then."
        )
    return found
