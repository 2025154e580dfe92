import tarfile
from os import PathLike
from pathlib import Path, PurePosixPath

from allennlp.models.archival import Archive, get_weights_path, load_archive
from allennlp.predictors import Predictor

from semisup_parsing.errors import InputError
from semisup_parsing.predictors.predictor import ParserPredictor


def load_predictor(archive: str | PathLike[str], cuda_device: int = -1) -> ParserPredictor:
    return Predictor.from_archive(open_archive(archive, cuda_device))


def open_archive(archive: str | PathLike[str], cuda_device: int = -1) -> Archive:
    """From `model.tar.gz`, or from the folder of a finished run. The model is ready to predict."""
    path = Path(archive)
    if not path.is_dir():
        _check_members(path)
    elif not Path(get_weights_path(path)).exists():
        raise InputError(f"{path} is not the folder of a finished run")
    opened = load_archive(path, cuda_device)
    opened.model.eval()
    return opened


def _check_members(path: Path) -> None:
    """AllenNLP unpacks whatever an archive holds, wherever that says."""
    try:
        with tarfile.open(path, "r:gz") as archive:
            members = archive.getmembers()
    except (OSError, EOFError, tarfile.TarError) as error:
        raise InputError(f"{path} is not a readable model archive: {error}") from None
    for member in members:
        name = PurePosixPath(member.name.replace("\\", "/"))
        leaves_folder = name.is_absolute() or ".." in name.parts or ":" in member.name
        if leaves_folder or not (member.isfile() or member.isdir()):
            raise InputError(f"{path} is refused: {member.name!r} is not a plain file inside it")
