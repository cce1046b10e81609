// Generated from crates/lens/src/boards/settings.rs by `cargo xtask plugin`. Do not edit.

export const SETTINGS: SettingField[] = [
  {
    "key": "enabled",
    "description": "Make error cards from the output of commands",
    "default": true,
    "range": null,
    "live": true
  },
  {
    "key": "diagnosis",
    "description": "Let you send a card to the model for a diagnosis",
    "default": true,
    "range": null,
    "live": true
  },
  {
    "key": "explanations",
    "description": "Show a one-line explanation of common causes",
    "default": true,
    "range": null,
    "live": true
  },
  {
    "key": "maxContextLines",
    "description": "Lines of output on a new card",
    "default": 30,
    "range": [
      0,
      200
    ],
    "live": true
  },
  {
    "key": "maxActive",
    "description": "Active cards in a project",
    "default": 100,
    "range": [
      1,
      1000
    ],
    "live": true
  },
  {
    "key": "maxResolved",
    "description": "Resolved cards in a project",
    "default": 100,
    "range": [
      0,
      1000
    ],
    "live": true
  },
  {
    "key": "maxIgnored",
    "description": "Ignored cards in a project",
    "default": 100,
    "range": [
      1,
      1000
    ],
    "live": true
  },
  {
    "key": "binary",
    "description": "The dshlens that the Web UI starts, if not the one on PATH",
    "default": "",
    "range": null,
    "live": false
  }
];

export type SettingField = { key: string, description: string, default: boolean | number | string,
/**
 * For a number, the least and the most.
 */
range: [number, number] | null,
/**
 * Whether it can change while DSH runs. Harness lets a page change no other.
 */
live: boolean, };

export type SettingValues = { enabled: boolean, diagnosis: boolean, explanations: boolean, maxContextLines: number, maxActive: number, maxResolved: number, maxIgnored: number, };
