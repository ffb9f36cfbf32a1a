# Connect Three, as a first-year student writes it: lists of lists, deepcopy, and try/except for the edge of the board.
import copy

from fminimax.adapters import from_mutable

ROWS = 3
COLS = 4


def make_board():
    board = []
    for i in range(ROWS):
        row = []
        for j in range(COLS):
            row.append(" ")
        board.append(row)
    return board


def check_win(board, letter):
    for r in range(len(board)):
        for c in range(len(board[0])):
            try:
                if board[r][c] == letter and board[r][c + 1] == letter and board[r][c + 2] == letter:
                    return True
            except IndexError:
                pass
            try:
                if board[r][c] == letter and board[r + 1][c] == letter and board[r + 2][c] == letter:
                    return True
            except IndexError:
                pass
            try:
                if board[r][c] == letter and board[r + 1][c + 1] == letter and board[r + 2][c + 2] == letter:
                    return True
            except IndexError:
                pass
            try:
                if c >= 2 and board[r][c] == letter and board[r + 1][c - 1] == letter and board[r + 2][c - 2] == letter:
                    return True
            except:
                continue
    return False


def get_moves(state):
    board = state[0]
    possible = []
    for col in range(COLS):
        if board[0][col] == " ":
            possible.append(col + 1)  # people count from 1
    return possible


def do_move(state, col):
    new_board = copy.deepcopy(state[0])
    turn = state[1]
    row = ROWS - 1
    while new_board[row][col - 1] != " ":
        row = row - 1
    new_board[row][col - 1] = turn
    if turn == "R":
        turn = "Y"
    else:
        turn = "R"
    return [new_board, turn]


def game_over(state):
    if check_win(state[0], "R") == True or check_win(state[0], "Y") == True:
        return -1
    full = True
    for row in state[0]:
        if " " in row:
            full = False
    if full:
        return 0


game = from_mutable(initial=[make_board(), "R"], moves=get_moves, play=do_move, outcome=game_over)
