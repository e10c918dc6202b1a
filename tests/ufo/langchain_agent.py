"""Run by another Python, which has LangChain: uses a store as an agent does, then saves into it."""

import json
import sys

import langchain
from langchain_community.vectorstores import FAISS
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings

job = json.load(sys.stdin)


class Given(Embeddings):
    def embed_query(self, text):
        return job["vectors"][text]

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


def in_application(record):
    return job["application"].lower() in [name.lower() for name in record["app_list"]]


loaded = FAISS.load_local(job["folder"], Given(), allow_dangerous_deserialization=True)
nearest = loaded.similarity_search(job["query"], 1)
filtered = loaded.similarity_search(job["query"], 5, filter=in_application)
own = FAISS.from_documents([Document(page_content=job["add"]["request"], metadata=job["add"])], Given())
own.merge_from(loaded)
own.save_local(job["folder"])
saved = FAISS.load_local(job["folder"], Given(), allow_dangerous_deserialization=True)
result = {
    "version": langchain.__version__,
    "nearest": [[document.page_content, document.metadata] for document in nearest],
    "filtered": [document.page_content for document in filtered],
    "saved": sorted(document.page_content for document in saved.similarity_search(job["query"], 10)),
}
json.dump(result, sys.stdout)
