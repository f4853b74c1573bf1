import io
import json
import zipfile


def rezipped(bundle, **parts):
    """With these members replaced."""
    source = zipfile.ZipFile(io.BytesIO(bundle))
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in source.namelist():
            archive.writestr(name, parts.get(name, source.read(name)))
    return packed.getvalue()


def changed(bundle, change):
    """With its records as that function leaves them."""
    records = json.loads(zipfile.ZipFile(io.BytesIO(bundle)).read("bundle.json"))
    change(records)
    return rezipped(bundle, **{"bundle.json": json.dumps(records)})
