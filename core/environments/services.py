"""This module recognises tests that fail for lack of a server, in any language. A sandbox starts none."""

import re

_SIGNS_BY_SERVICE = {
    "PostgreSQL": r"\.s\.PGSQL\.\d+|Is the server running (locally|on that host|on host)",
    "MySQL": r"Can't connect to (local )?(MySQL )?server",
    "Redis": r"redis\.exceptions\.ConnectionError",
    "MongoDB": r"ServerSelectionTimeoutError|MongoServerSelectionError",
    "Docker": r"Error while fetching server API version|Cannot connect to the Docker daemon",
}
_SERVICE_BY_PORT = {
    "3306": "MySQL",
    "5432": "PostgreSQL",
    "5672": "RabbitMQ",
    "6379": "Redis",
    "9092": "Kafka",
    "9200": "Elasticsearch",
    "11211": "Memcached",
    "27017": "MongoDB",
}
_REFUSED = re.compile(r"(?i)connection refused|ECONNREFUSED|connect call failed")
_NO_NETWORK = re.compile(r"Temporary failure in name resolution|Network is unreachable|EAI_AGAIN")


def advice_on_services(log: str) -> str | None:
    """Returns one sentence that names the server which the tests could not reach."""
    if service := _missing_service(log):
        return f"The tests need {service}: start it and allow the network, or use a test command that does without it."
    if _NO_NETWORK.search(log):
        return "Some tests need the network, which the sandbox allows only if you say so."
    return None


def _missing_service(log: str) -> str | None:
    for service, signs in _SIGNS_BY_SERVICE.items():
        if re.search(signs, log):
            return service
    for line in filter(_REFUSED.search, log.splitlines()):
        for number in re.findall(r"\d+", line):
            if number in _SERVICE_BY_PORT:
                return _SERVICE_BY_PORT[number]
    return None
