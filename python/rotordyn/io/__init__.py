"""Files: recordings from analysers, rotor models and data sets."""

from rotordyn.io._csv_file import save_recording
from rotordyn.io._dataset_file import load_dataset, save_dataset
from rotordyn.io._folder import read_folder
from rotordyn.io._recording import read_recording
from rotordyn.io._ross import load_ross_rotor
from rotordyn.io._rotor_file import load_rotor, save_rotor

__all__ = [
    "load_dataset",
    "load_ross_rotor",
    "load_rotor",
    "read_folder",
    "read_recording",
    "save_dataset",
    "save_recording",
    "save_rotor",
]
