"""Follows a conversation, and says which request each of the agent's steps serves."""

from experiences.readers.follow_ups import Guess, is_question, is_small_talk, only_urges_on, weigh
from experiences.readers.prompts import Prompt


class Requests:
    """A message becomes the request of an episode only once the agent acts on it."""

    def __init__(self) -> None:
        # The request that the latest step served.
        self.current = ""
        # A request on which the agent has not acted yet.
        self.waiting = ""
        # Messages that may have been taken wrongly.
        self.doubts: list[str] = []
        self._is_waiting_sure = True
        self._is_unattended = False
        self._is_command_waiting = False

    def hear(self, prompt: Prompt, reply: str, is_mid_turn: bool) -> bool:
        """Whether the words are now the waiting request, or a part of it. If not, they follow one up."""
        words = prompt.words
        if self.waiting and not reply and is_mid_turn and self._adds_to_waiting(prompt):
            self.waiting = words if words.startswith(self.waiting) else f"{self.waiting}\n\n{words}"
            return True
        guess = self._weigh(prompt, reply, is_mid_turn)
        if guess.is_new_request:
            self.waiting, self._is_waiting_sure = words, guess.is_sure
            self._is_unattended, self._is_command_waiting = prompt.is_from_template, prompt.is_command
        elif not guess.is_sure:
            self.doubts.append(words)
        elif self.current and is_question(self.waiting) and only_urges_on(words):
            self.waiting = ""
        return guess.is_new_request

    def act(self) -> str:
        """The agent takes a step. Gives the request that it begins on, if it is a new one."""
        begun, self.waiting = self.waiting, ""
        if begun and not self._is_waiting_sure:
            self.doubts.append(begun)
        self.current = begun or self.current
        return begun

    def _adds_to_waiting(self, prompt: Prompt) -> bool:
        """Two messages with no reply between them are one request in parts."""
        is_plain = not (prompt.is_command or prompt.is_from_template or self._is_unattended)
        is_chat = is_small_talk(self.waiting) or is_small_talk(prompt.words) or only_urges_on(prompt.words)
        return is_plain and not self._is_command_waiting and not is_chat and len(self.waiting) < 100_000

    def _weigh(self, prompt: Prompt, reply: str, is_mid_turn: bool) -> Guess:
        request = self.waiting or self.current
        if not request or is_small_talk(request):
            return Guess(not only_urges_on(prompt.words) or is_small_talk(prompt.words))
        if prompt.is_command or prompt.is_from_template:
            return Guess(True)
        if self.waiting and self._is_command_waiting and not reply:
            # The agent never answered, so the command was for the program itself.
            return Guess(not only_urges_on(prompt.words))
        if self._is_unattended:
            return Guess(False)
        is_at_work = is_mid_turn and not self.waiting
        return weigh(prompt.words, request, reply, is_mid_turn=is_at_work, has_acted=not self.waiting)
