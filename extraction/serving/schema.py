"""What requests and answers hold, from which the OpenAPI docs are made."""

from pydantic import BaseModel, ConfigDict, Field


class TextRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(description="One document, as plain text.", examples=["Ulm is a town in Germany."])
    language: str | None = Field(
        None, description="A code such as en. A server with one language needs none.", examples=["en"]
    )


class Evidence(BaseModel):
    text: str = Field(description="The sentence or sentences that hold both mentions, with white space tidied.")
    language: str
    head: tuple[int, int] = Field(description="The head's start and end in this text, in Unicode code points.")
    tail: tuple[int, int] = Field(description="The same for the tail.")
    source: str = Field(description="The document's number, which is 0.")
    weight: float = Field(description="How much the model relied on this text.")


class FoundFact(BaseModel):
    model_config = ConfigDict(extra="allow")

    head: str
    relation: str
    tail: str
    score: float = Field(description="From 0 to 1.")
    known: bool | None = Field(description="Whether the knowledge base holds the fact; null without one.")
    head_id: str | None = Field(description="The head's id in the knowledge base.")
    tail_id: str | None
    head_type: str | None
    tail_type: str | None
    evidence: list[Evidence]


class FactsAnswer(BaseModel):
    facts: list[FoundFact] = Field(description="The best first.")


class Refusal(BaseModel):
    detail: str = Field(description="What is wrong with the request.")
